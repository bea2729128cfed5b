package io.rookery.cli.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.cli.Cli;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserCommandsTest {
    @TempDir
    Path folder;

    @Test
    void theFirstUserIsStoredBeforeAnyBrokerRunsAndThenManagesTheOthers() throws IOException {
        String login =
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"root\" password=\"pass word\";";
        Path password = write("password", "\uFEFFpass word\r\n");
        try (var zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"))) {
            Path properties =
                    write("server.properties", """
                    zookeeper.connect=%s/secured
                    log.dirs=%s
                    listeners=SASL_PLAINTEXT://127.0.0.1:0
                    security.inter.broker.protocol=SASL_PLAINTEXT
                    sasl.enabled.mechanisms=SCRAM-SHA-256,SCRAM-SHA-512
                    sasl.mechanism.inter.broker.protocol=SCRAM-SHA-512
                    listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config=%s
                    """.formatted(zooKeeper.connectString(), folder.resolve("data"), login));
            BrokerSettings settings = BrokerSettings.load(properties, Map.of());
            assertThatThrownBy(() -> BrokerServer.start(settings))
                    .hasMessageContainingAll("unknown user", "rookery user set");

            Cli.with().ok("user set root --password-file " + password + " --broker-config " + properties);

            try (BrokerServer broker = BrokerServer.start(settings)) {
                Path client = write(
                        "client.properties",
                        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=" + login);
                Cli cli = Cli.with(
                        "--bootstrap-server",
                        broker.endpoints().get(0).address().toString(),
                        "--command-config",
                        client.toString());

                assertThat(cli.ok("user set ann --mechanism scram-sha-512 --iterations 4096 --password-env PATH"))
                        .isEqualTo("Set the password of user ann for SCRAM-SHA-512.\n");
                assertThat(cli.ok("user list")).isEqualToIgnoringWhitespace("""
                        NAME  MECHANISM      ITERATIONS
                        ann   SCRAM-SHA-512  4096
                        root  SCRAM-SHA-256  8192
                        root  SCRAM-SHA-512  8192
                        """);
                assertThat(cli.json("user delete ann"))
                        .hasToString("{\"name\":\"ann\",\"mechanisms\":[\"SCRAM-SHA-512\"]}");
                assertThat(cli.run("user delete ann").complaint()).contains("has no password");
            }
        }
    }

    @Test
    void aPasswordThatCannotBeHadOrUsedIsRefusedBeforeAnyConnection() throws IOException {
        Cli cli = Cli.with("--broker-config", folder.resolve("never-read").toString());

        assertThat(cli.run("user set ann --password-file " + write("password", "${hunter2}"))
                        .complaint())
                .contains("placeholder")
                .doesNotContain("hunter2");
        for (String text : List.of("\n", "hunter2\nmore\n", "hunter2 \n")) {
            assertThat(cli.run("user set ann --password-file " + write("password", text))
                            .complaint())
                    .contains("one line")
                    .doesNotContain("hunter2");
        }
        assertThat(cli.run("user set ann --password-env hunter2").complaint())
                .contains("not set")
                .doesNotContain("hunter2");
        assertThat(cli.run("user set ann").errors()).contains("no terminal");
        assertThat(cli.run("user set ann --mechanism PLAIN").errors()).contains("must be SCRAM-SHA-256 or");
        assertThat(cli.run("user set ann --iterations 1").errors()).contains("from 4096 to 16384");
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
