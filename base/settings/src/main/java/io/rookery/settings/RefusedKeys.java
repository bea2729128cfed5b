package io.rookery.settings;

import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kafka's settings that would be dangerous to ignore: a broker that ran without them would be open, or lack data. */
final class RefusedKeys {
    private static final Pattern LISTENER_PREFIX =
            Pattern.compile("^listener\\.name\\..+?\\.(?=(ssl|sasl|principal|connections)\\.)");

    private static final String CLASS_NAME = "[\\w$]+\\.[\\w$.]+";

    private static final List<Refusal> REFUSALS = List.of(
            new Refusal("process\\.roles|zookeeper\\.metadata\\.migration\\.enable", "KRaft"),
            new Refusal("ssl\\.provider|security\\.providers", "a security provider"),
            new Refusal("authorizer\\.zookeeper\\.url", "ACLs in a ZooKeeper of their own"),
            new Refusal("(ssl|sasl|principal)\\..*class", "a class of that kind"));

    /** Kafka's defaults, which generated files spell out. They ask for nothing, and neither does "" or "false". */
    private static final List<String> DEFAULTS = """
            ssl.engine.factory.class=org.apache.kafka.common.security.ssl.DefaultSslEngineFactory
            """.lines().toList();

    /** Kafka's, but a broker is as safe without them: they tune what Rookery does otherwise, or belong to clients. */
    private static final Pattern HARMLESS = Pattern.compile(
            "authorizer\\.zookeeper\\.((connection|session)\\.timeout\\.ms|max\\.in\\.flight\\.requests)"
                    + "|sasl\\.mechanism(\\.controller\\.protocol)?|sasl\\.login\\.(refresh|retry|connect|read)\\..+"
                    + "|sasl\\.kerberos\\.ticket\\.renew\\..+");

    private record Refusal(Pattern names, String feature) {
        Refusal(String names, String feature) {
            this(Pattern.compile(names, Pattern.CASE_INSENSITIVE), feature);
        }
    }

    private RefusedKeys() {}

    /** The message leaves the value out unless it names a class, because many of these are secrets. */
    static Optional<String> objection(String name, String text) {
        if (SettingCatalog.brokerKey(name).isPresent()
                || HARMLESS.matcher(withoutListener(name)).matches()) {
            return Optional.empty();
        }
        Optional<Refusal> refusal = refusal(name);
        if (refusal.isPresent() && !asksForNothing(name, text)) {
            return Optional.of("%s asks for %s%s, which Rookery does not support. Remove it to start without that."
                    .formatted(
                            Quoting.quote(name),
                            refusal.get().feature(),
                            name.endsWith("class") && text.matches(CLASS_NAME) ? ", " + Quoting.quote(text) : ""));
        }
        if (isAboutSecurity(name) && !asksForNothing(name, text)) {
            return Optional.of(
                    "%s is no TLS, SASL or authorizer setting that a broker knows, and without it the broker might be open. Correct or remove it; the nearest is %s."
                            .formatted(
                                    Quoting.quote(name),
                                    Spelling.nearest(
                                            withoutListener(name), List.copyOf(SettingCatalog.BROKER_KEYS.keySet()))));
        }
        return Optional.empty();
    }

    static boolean asksForUnsupported(String name) {
        return refusal(name).isPresent();
    }

    static boolean covers(String name) {
        return refusal(name).isPresent() || isAboutSecurity(name);
    }

    private static boolean isAboutSecurity(String name) {
        return withoutListener(name)
                .matches(
                        "(?i)(ssl|sasl|authorizer|zookeeper\\.ssl)\\..*|zookeeper\\.set\\.acls?|(create\\.topic|alter\\.config)\\.policy\\.class\\.name|client\\.quota\\.callback\\.class");
    }

    private static Optional<Refusal> refusal(String name) {
        String plain = withoutListener(name);
        return REFUSALS.stream()
                .filter(refusal -> refusal.names().matcher(plain).matches())
                .findFirst();
    }

    private static boolean asksForNothing(String name, String text) {
        String line = withoutListener(name) + "=" + text.replace(" ", "");
        return text.isEmpty()
                || text.equalsIgnoreCase("false")
                || DEFAULTS.stream().anyMatch(line::equalsIgnoreCase);
    }

    static String withoutListener(String name) {
        return LISTENER_PREFIX.matcher(name).replaceFirst("");
    }
}
