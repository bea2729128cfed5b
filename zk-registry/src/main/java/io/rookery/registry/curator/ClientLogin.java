package io.rookery.registry.curator;

import io.rookery.registry.JaasPlaceholders;
import io.rookery.runtime.StartupException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.X509Util;

/** The section of the JVM's JAAS file with which ZooKeeper's client logs in. */
record ClientLogin(String section) {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final Pattern LINE = Pattern.compile("Line (\\d+)");

    /** Tells the client whether to log in. Left to itself, it would go on without a login if the file is broken. */
    static Optional<ClientLogin> configure(ZKClientConfig client) {
        Optional<ClientLogin> login = client.isSaslClientEnabled() ? find(client) : Optional.empty();
        client.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, String.valueOf(login.isPresent()));
        login.ifPresent(found -> {
            client.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, found.section());
            if (!found.usesKerberos()) {
                // Otherwise the client looks up a server's name for Kerberos, and then wants that in its certificate.
                client.setProperty(ZKClientConfig.ZOOKEEPER_SERVER_PRINCIPAL, "zookeeper");
            }
            // That mode is the default, and forbids DIGEST-MD5. Kafka's older client does not have it.
            client.setProperty(X509Util.FIPS_MODE_PROPERTY, client.getProperty(X509Util.FIPS_MODE_PROPERTY, "false"));
        });
        return login;
    }

    /** The client does not say why a login failed. Trying its first step again tells the two causes apart. */
    String explainFailure(String servers) {
        try {
            var context = new LoginContext(section);
            context.login();
            context.logout();
        } catch (LoginException | SecurityException unusable) {
            return "Cannot log in with the JAAS file's section %s, which is for ZooKeeper: %s. Check its module, principal and key tab."
                    .formatted(section, String.valueOf(unusable.getMessage()).strip());
        }
        return ("ZooKeeper at %s refused the login in the JAAS file's section %s. Check the password or the principals,"
                        + " and that the servers have a Server section; DIGEST-MD5 also needs fips-mode=false there.")
                .formatted(servers, section);
    }

    private boolean usesKerberos() {
        return Stream.of(Configuration.getConfiguration().getAppConfigurationEntry(section))
                .anyMatch(module -> module.getLoginModuleName().contains("Krb5"));
    }

    private static Optional<ClientLogin> find(ZKClientConfig client) {
        String named = client.getProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY);
        String wanted = Objects.requireNonNullElse(named, ZKClientConfig.LOGIN_CONTEXT_NAME_KEY_DEFAULT);
        JaasPlaceholders.requireNone(wanted, BYTE_ORDER_MARK + wanted);
        Configuration file = read(client);
        // The JDK takes a byte-order mark for a part of the first section's name.
        Optional<ClientLogin> login = Stream.of(wanted, BYTE_ORDER_MARK + wanted)
                .filter(section -> file.getAppConfigurationEntry(section) != null)
                .map(ClientLogin::new)
                .findFirst();
        if (login.isEmpty() && named != null) {
            throw new StartupException(
                    "zookeeper.sasl.clientconfig names the section %s, but no JAAS file has it. Add it, or correct the name."
                            .formatted(named));
        }
        return login;
    }

    private static Configuration read(ZKClientConfig client) {
        try {
            return Configuration.getConfiguration();
        } catch (SecurityException unreadable) {
            // The JDK's own words quote the file, which holds passwords.
            Matcher line = LINE.matcher(String.valueOf(unreadable.getMessage()));
            throw new StartupException("Cannot look for ZooKeeper's login in the JAAS file %s: %s."
                    .formatted(
                            client.getJaasConfKey(),
                            line.find()
                                    ? "it is malformed at line " + line.group(1) + ", or starts with a byte-order mark"
                                    : "it is missing, unreadable or incomplete"));
        }
    }
}
