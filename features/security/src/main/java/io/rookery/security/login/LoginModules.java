package io.rookery.security.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.sasl.Jaas;
import io.rookery.network.sasl.Kerberos;
import io.rookery.protocol.SaslMechanism;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.SecretPlaceholders;
import io.rookery.runtime.StartupException;
import io.rookery.settings.LoginSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The JAAS modules for one mechanism on one listener: those of its own line, or else those of the JAAS file. */
record LoginModules(ListenerSettings listener, SaslMechanism mechanism, String origin, List<Jaas.Module> modules) {
    private static final String FILE_PROPERTY = "java.security.auth.login.config";
    private static final String SECTION = "KafkaServer";
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
    private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule";
    private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";
    private static final String USER_PREFIX = "user_";
    private static final Pattern PROPERTY = Pattern.compile("\\$\\{([^}]+)}");

    /** Whom a broker logs in as. */
    record Account(String user, String password) {
        @Override
        public String toString() {
            return user;
        }
    }

    LoginModules {
        for (Jaas.Module module : modules) {
            // Any other module only carries options to a plug-in, and is never run.
            if (!List.of(PLAIN, SCRAM, OAUTH, Kerberos.LOGIN_MODULE).contains(module.name())
                    && !hasPluginHandler(listener)) {
                throw listener.cannotUse(
                        origin,
                        "Rookery does not support the login module %s. It knows PlainLoginModule, ScramLoginModule, OAuthBearerLoginModule and Krb5LoginModule"
                                .formatted(Quoting.quote(module.name())));
            }
            module.options()
                    .values()
                    .forEach(value -> SecretPlaceholders.objection("An option in " + origin, value)
                            .ifPresent(objection -> {
                                throw new StartupException(objection);
                            }));
            if (module.option("tokenauth").filter(Boolean::parseBoolean).isPresent()) {
                throw listener.cannotUse(
                        origin, "delegation tokens expire, so a broker cannot log in with one. Remove tokenauth");
            }
        }
    }

    /** The properties are the JVM's. */
    static LoginModules find(ListenerSettings listener, SaslMechanism mechanism, Disk disk, Properties properties) {
        String key = listener.key(mechanism, LoginSettings.JAAS);
        Optional<String> line = listener.own(mechanism, LoginSettings.JAAS).flatMap(Function.identity());
        String file = properties.getProperty(FILE_PROPERTY);
        if (line.isPresent() || file == null) {
            return new LoginModules(listener, mechanism, key, parse(listener, key, () -> Jaas.line(line.orElse(""))));
        }
        String origin = "the JAAS file " + Quoting.quote(file);
        // The JDK takes a URL too, and a leading = for "this file alone".
        byte[] content = KeyStores.content(listener, disk, Path.of(file.replaceFirst("^=?(file:)?", "")), origin);
        String text = new String(content, UTF_8).replaceFirst("^\\x{FEFF}", "");
        Map<String, List<Jaas.Module>> sections =
                parse(listener, origin, () -> Jaas.file(text, value -> expand(value, properties)));
        List<Jaas.Module> modules = sections.getOrDefault(
                listener.name().toLowerCase(Locale.ROOT) + "." + SECTION, sections.getOrDefault(SECTION, List.of()));
        return new LoginModules(listener, mechanism, origin, modules);
    }

    /** The passwords of PLAIN's users. */
    Map<String, String> passwords() {
        Map<String, String> passwords = new HashMap<>();
        for (Jaas.Module module : named(PLAIN)) {
            module.options().forEach((option, password) -> {
                if (option.startsWith(USER_PREFIX)) {
                    passwords.putIfAbsent(option.substring(USER_PREFIX.length()), password);
                }
            });
        }
        return passwords;
    }

    /** A listener that only checks signed tokens needs no module. */
    Map<String, String> oauthOptions() {
        return modules.stream()
                .filter(module -> module.name().equals(OAUTH))
                .findFirst()
                .map(Jaas.Module::options)
                .orElse(Map.of());
    }

    Map<String, String> kerberosOptions() {
        return named(Kerberos.LOGIN_MODULE).get(0).options();
    }

    /** The mechanism's own module is asked first. A section that serves several often names the account only once. */
    Account account() {
        String preferred = mechanism == SaslMechanism.PLAIN ? PLAIN : SCRAM;
        return Stream.concat(modules.stream().filter(module -> module.name().equals(preferred)), modules.stream())
                .flatMap(module -> module
                        .option("username")
                        .flatMap(user -> module.option("password").map(password -> new Account(user, password)))
                        .stream())
                .findFirst()
                .orElseThrow(() -> lacks("a username and a password, with which brokers log in to each other"));
    }

    // A section of a JAAS file serves all of a listener's mechanisms.
    private static boolean hasPluginHandler(ListenerSettings listener) {
        return listener.get(LoginSettings.MECHANISMS).stream()
                .anyMatch(each -> listener.serverPlugin(each).isPresent()
                        || listener.ownLoginPlugin(each).isPresent());
    }

    private List<Jaas.Module> named(String name) {
        List<Jaas.Module> found =
                modules.stream().filter(module -> module.name().equals(name)).toList();
        if (found.isEmpty()) {
            throw lacks("the module " + name);
        }
        return found;
    }

    private StartupException lacks(String what) {
        return listener.cannotUse(
                mechanism.toString(),
                "it needs %s. Give that in %s, or in the %s section of a JAAS file, or change sasl.enabled.mechanisms"
                        .formatted(what, listener.key(mechanism, LoginSettings.JAAS), SECTION));
    }

    private static String expand(String value, Properties properties) {
        return PROPERTY.matcher(value).replaceAll(reference -> {
            String name = reference.group(1);
            String found = properties.getProperty(name.equals("/") ? "file.separator" : name);
            if (found == null) {
                throw new IllegalArgumentException(
                        "a value in it holds a ${...} placeholder that names no system property. Set the property, or write the secret in its place");
            }
            return Matcher.quoteReplacement(found);
        });
    }

    private static <T> T parse(ListenerSettings listener, String origin, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException malformed) {
            throw listener.cannotUse(origin, String.valueOf(malformed.getMessage()));
        }
    }
}
