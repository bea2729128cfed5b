package io.rookery.cli.scrub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScrubCommandsTest {
    @TempDir
    Path data;

    @Test
    void damageIsMendedOrElseNamedAndSkipped() throws IOException {
        try (var cluster =
                LocalCluster.start(data, 2, LocalCluster.FREE_PORTS, Map.of("rookery.trace.enable", "false"))) {
            Cli cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
            cli.createTopic("orders --partitions 1 --replication-factor 2");
            for (String value : List.of("first", "second", "third")) {
                cli.fed(value + "\n").ok("produce orders");
            }
            assertThat(cli.ok("scrub")).contains("in 2 replicas on 2 brokers. No damage was found.");
            assertThat(cli.run("scrub --topic nothing").complaint()).contains("nothing");
            assertThat(cli.run("scrub skip orders --partition 0 --yes").complaint())
                    .contains("No running broker has damage");

            rot(1, "first");
            JsonNode mended = cli.json("scrub --topic orders");
            assertThat(mended.get("whole").asBoolean()).isTrue();
            assertThat(mended.get("found").findValuesAsText("broker")).containsExactly("1");
            assertThat(Files.mismatch(segment(1), segment(2))).isEqualTo(-1);

            rot(1, "second");
            rot(2, "second");
            assertThat(cli.run("scrub").exitCode()).isOne();
            await().untilAsserted(
                            () -> assertThat(cli.run("health --json").output().split("no-good-copy", -1))
                                    .hasSize(3));
            var health = cli.run("health");
            assertThat(health.exitCode()).isOne();
            assertThat(health.output())
                    .containsPattern("orders +0 +1 +1 +1 +no-good-copy")
                    .contains("'rookery scrub skip orders --partition 0'");

            assertThat(cli.run("scrub --topic orders skip orders --partition 0 --yes")
                            .exitCode())
                    .isEqualTo(2);
            assertThat(cli.run("scrub skip orders --partition 0").complaint()).contains("Add --yes");
            assertThat(cli.onATerminalAnswering("n\n")
                            .run("scrub skip orders --partition 0")
                            .exitCode())
                    .isOne();
            assertThat(cli.ok("scrub skip orders --partition 0 --yes")).contains("Readers pass");

            assertThat(cli.ok("consume orders --from-beginning --max-messages 2"))
                    .isEqualTo("first\nthird\n");
            assertThat(cli.json("stray list").findValuesAsText("cause")).containsExactly("damaged", "damaged");
            assertThat(cli.ok("health")).startsWith("Healthy");
        }
    }

    private void rot(int broker, String value) throws IOException {
        try (var file = FileChannel.open(segment(broker), StandardOpenOption.WRITE)) {
            file.write(
                    ByteBuffer.wrap(new byte[] {'X'}),
                    Files.readString(segment(broker), StandardCharsets.ISO_8859_1)
                            .indexOf(value));
        }
    }

    private Path segment(int broker) {
        return data.resolve("broker-" + broker).resolve("orders-0").resolve("0".repeat(20) + ".log");
    }
}
