package io.rookery.cli.stray;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import io.rookery.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StrayCommandsTest {
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"secret\"";

    @TempDir
    Path data;

    @TempDir
    Path home;

    @Test
    void logsWithAnotherTopicIdAreListedRestoredAndDeleted() throws IOException {
        try (var cluster = start()) {
            Cli cli = cli(cluster);
            cli.createTopic("orders --partitions 2 --replication-factor 2");
            cli.createTopic("junk --partitions 1 --replication-factor 2");
            cli.fed("precious\n").ok("produce orders --partition 1");
        }
        for (String log : List.of("broker-1/orders-1", "broker-2/orders-1", "broker-2/junk-0")) {
            Files.writeString(
                    data.resolve(log).resolve("partition.metadata"), "version: 0\ntopic_id: " + new Uuid(1, 1));
        }

        try (var cluster = start()) {
            Cli cli = cli(cluster);
            cli.eventually(
                    "stray list",
                    strays -> assertThat(strays.findValuesAsText("topic")).containsExactly("junk", "orders", "orders"));
            cli.eventually(
                    "health",
                    health -> assertThat(health.get("stray_logs").asInt()).isEqualTo(3));
            assertThat(cli.ok("health")).contains("Set aside: 3 logs, of junk, orders.");

            assertThat(cli.run("stray restore orders").complaint()).contains("already exists", "--as");
            assertThat(cli.run("stray delete orders --topic-id other").complaint())
                    .contains("No running broker has");
            assertThat(cli.onATerminalAnswering("n\n")
                            .run("stray delete orders")
                            .exitCode())
                    .isOne();

            JsonNode restored = cli.json("stray restore orders --as recovered");
            assertThat(restored.get("empty_partitions").toString()).isEqualTo("[0]");
            assertThat(cli.ok("consume recovered --from-beginning --max-messages 1"))
                    .isEqualTo("precious\n");
            assertThat(cli.ok("stray delete junk")).endsWith("Deleted 1 stray log.\n");
            cli.eventually("stray list", strays -> assertThat(strays).isEmpty());
        }
    }

    /** With logins, as these commands do not make all their connections through the admin client. */
    private LocalCluster start() {
        return LocalCluster.start(
                data,
                2,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "rookery.trace.enable", "false",
                        "listeners", "SASL_PLAINTEXT://127.0.0.1:0",
                        "security.inter.broker.protocol", "SASL_PLAINTEXT",
                        "sasl.enabled.mechanisms", "PLAIN",
                        "sasl.mechanism.inter.broker.protocol", "PLAIN",
                        "listener.name.sasl_plaintext.plain.sasl.jaas.config", LOGIN + " user_ann=\"secret\";"));
    }

    private Cli cli(LocalCluster cluster) throws IOException {
        Path file = Files.writeString(
                home.resolve("client.properties"),
                "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=" + LOGIN + ";");
        return Cli.with("--bootstrap-server", cluster.bootstrapServers(), "--command-config", file.toString());
    }
}
