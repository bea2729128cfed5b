package io.rookery.broker.settings;

import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kafka's settings that would be dangerous to ignore: a broker that ran without them would be open, or lack data. */
final class RefusedKeys {
    private static final Pattern LISTENER_PREFIX =
            Pattern.compile("^listener\\.name\\..+?\\.(?=(ssl|sasl|principal|connections)\\.)");

    private static final List<Refusal> REFUSALS = List.of(
            new Refusal("process\\.roles|zookeeper\\.metadata\\.migration\\.enable", "KRaft"),
            new Refusal("remote\\.log\\.storage\\.system\\.enable", "tiered storage"),
            new Refusal("ssl\\..*|security\\.providers", "TLS"),
            new Refusal("sasl\\..*|connections\\.max\\.reauth\\.ms|principal\\.builder\\.class", "authentication"),
            new Refusal("delegation\\.token\\.(master|secret)\\.key", "delegation tokens"),
            new Refusal("zookeeper\\.ssl\\..*|zookeeper\\.set\\.acl", "a secured ZooKeeper"),
            new Refusal(
                    "(create\\.topic|alter\\.config)\\.policy\\.class\\.name|client\\.quota\\.callback\\.class|config\\.providers",
                    "a plug-in class"));

    /** Kafka's defaults, which generated files spell out. They ask for nothing, and neither does "" or "false". */
    private static final List<String> DEFAULTS = """
            connections.max.reauth.ms=0
            principal.builder.class=org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder
            sasl.enabled.mechanisms=GSSAPI
            sasl.kerberos.kinit.cmd=/usr/bin/kinit
            sasl.kerberos.min.time.before.relogin=60000
            sasl.kerberos.principal.to.local.rules=DEFAULT
            sasl.kerberos.ticket.renew.jitter=0.05
            sasl.kerberos.ticket.renew.window.factor=0.8
            sasl.login.refresh.buffer.seconds=300
            sasl.login.refresh.min.period.seconds=60
            sasl.login.refresh.window.factor=0.8
            sasl.login.refresh.window.jitter=0.05
            sasl.login.retry.backoff.max.ms=10000
            sasl.login.retry.backoff.ms=100
            sasl.mechanism.controller.protocol=GSSAPI
            sasl.mechanism.inter.broker.protocol=GSSAPI
            sasl.oauthbearer.clock.skew.seconds=30
            sasl.oauthbearer.jwks.endpoint.refresh.ms=3600000
            sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms=10000
            sasl.oauthbearer.jwks.endpoint.retry.backoff.ms=100
            sasl.oauthbearer.scope.claim.name=scope
            sasl.oauthbearer.sub.claim.name=sub
            sasl.server.max.receive.size=524288
            ssl.client.auth=none
            ssl.enabled.protocols=TLSv1.2,TLSv1.3
            ssl.endpoint.identification.algorithm=https
            ssl.keymanager.algorithm=SunX509
            ssl.keystore.type=JKS
            ssl.principal.mapping.rules=DEFAULT
            ssl.protocol=TLSv1.3
            ssl.trustmanager.algorithm=PKIX
            ssl.truststore.type=JKS
            zookeeper.ssl.endpoint.identification.algorithm=HTTPS
            zookeeper.ssl.protocol=TLSv1.2
            """.lines().toList();

    private record Refusal(Pattern names, String feature) {
        Refusal(String names, String feature) {
            this(Pattern.compile(names, Pattern.CASE_INSENSITIVE), feature);
        }
    }

    private RefusedKeys() {}

    /** The message leaves the value out, because many of these are secrets. */
    static void check(String name, String text) {
        Optional<Refusal> refusal = refusal(name);
        if (refusal.isPresent() && !asksForNothing(name, text)) {
            throw new StartupException(
                    "%s asks for %s, which Rookery does not support. Remove it to start without that."
                            .formatted(Quoting.quote(name), refusal.get().feature()));
        }
    }

    static boolean covers(String name) {
        return refusal(name).isPresent();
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

    private static String withoutListener(String name) {
        return LISTENER_PREFIX.matcher(name).replaceFirst("");
    }
}
