package io.rookery.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class FullDiskHealthTest {
    @Test
    void healthAndAWriteThatTimesOutNameTheDisk(@TempDir Path data, @TempDir Path home) throws IOException {
        var settings = Map.of("replica.high.watermark.checkpoint.interval.ms", "100");
        try (var cluster = LocalCluster.start(data, 1, LocalCluster.FREE_PORTS, settings);
                var files = Files.walk(data)) {
            Cli cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
            Path checkpoint = files.filter(file -> file.endsWith("replication-offset-checkpoint"))
                    .findFirst()
                    .orElseThrow();
            cli.createTopic("orders --partitions 1");
            // Every write of the checkpoint now runs out of space.
            Files.createSymbolicLink(Path.of(checkpoint + ".tmp"), Path.of("/dev/full"));
            cli.fed("a\n").ok("produce orders");

            Cli.Result health = await().until(() -> cli.run("health"), result -> result.exitCode() == 1);

            assertThat(health.output() + health.errors())
                    .contains(
                            "orders",
                            "1 disk-full",
                            "The disk of " + checkpoint.getParent() + " on broker 1 is nearly full.");

            // The next write needs a new segment, which has no room either.
            cli.ok("config set --topic orders segment.ms=1");
            Files.createSymbolicLink(
                    checkpoint.resolveSibling("orders-0/00000000000000000001.log"), Path.of("/dev/full"));
            Path hasty = Files.writeString(
                    home.resolve("client.properties"), "request.timeout.ms=2000\ndelivery.timeout.ms=2100\n");
            assertThat(cli.fed("b\n")
                            .run("produce orders --command-config " + hasty)
                            .complaint())
                    .contains("The disk of " + checkpoint.getParent() + " on broker 1 is nearly full.");
        }
    }
}
