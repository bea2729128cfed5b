package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code rookery zookeeper} with logins, which come from the JAAS file that the children are given. */
public final class SecuredZooKeeper {
    private SecuredZooKeeper() {}

    /** The lines must name a port. Returns once it listens. */
    public static Child start(Children children, Path folder, String lines) throws IOException {
        Path settings = Files.writeString(
                folder.resolve("zoo.cfg"),
                """
                dataDir=%s
                maxSessionTimeout=60000
                authProvider.sasl=org.apache.zookeeper.server.auth.SASLAuthenticationProvider
                fips-mode=false
                """.formatted(folder.resolve("zookeeper"))
                        + (lines.contains("clientPort=") ? "clientPortAddress=" + Ports.HOST + "\n" : "")
                        + lines);
        Child server = children.rookery("zookeeper", settings.toString());
        Patience.waitFor("ZooKeeper")
                .until(() -> !server.isAlive() || server.errors().contains("is listening"));
        assertThat(server.isAlive()).as(server::errors).isTrue();
        return server;
    }

    /** The lines for a port with TLS. Both stores are PEM files. */
    public static String tls(int port, Path keys, Path trusted) {
        return """
                secureClientPortAddress=%s
                secureClientPort=%d
                ssl.keyStore.location=%s
                ssl.trustStore.location=%s
                """.formatted(Ports.HOST, port, keys, trusted);
    }

    /** A JAAS file's sections for both ends of DIGEST-MD5. The client's comes first. */
    public static String digestLogin(String password) {
        return """
                Client { org.apache.zookeeper.server.auth.DigestLoginModule required username="kafka" password="%1$s"; };
                Server { org.apache.zookeeper.server.auth.DigestLoginModule required user_kafka="%1$s"; };
                """.formatted(password);
    }

    /** Stores a SCRAM user, whose password is NAME-secret, while no broker need run. */
    public static Child storeUser(Children children, Path brokerSettings, String name) throws IOException {
        Path password = Files.writeString(brokerSettings.resolveSibling(name + ".password"), name + "-secret");
        return children.rookery(
                "user",
                "set",
                name,
                "--broker-config",
                brokerSettings.toString(),
                "--password-file",
                password.toString());
    }
}
