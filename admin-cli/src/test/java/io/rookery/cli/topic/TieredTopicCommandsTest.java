package io.rookery.cli.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TieredTopicCommandsTest {
    private static final String TIERED =
            " --config remote.storage.enable=true --config rookery.remote.roll.ms=1 --config local.retention.ms=1";

    @TempDir
    Path folder;

    @Test
    void aTopicComesBackInAnotherClusterAlsoAfterAnInterruptedRestore() throws IOException {
        Path share = Files.createDirectory(folder.resolve("share"));
        String restore = "topic restore orders --remote-url " + share.toUri();
        try (LocalCluster old = start("old", share)) {
            Cli cli = cliOf(old);
            cli.createTopic(
                    "orders --partitions 2 --config retention.ms=999999999 --config max.message.bytes=5000 --config rookery.route.copy.to=copies --config rookery.route.copy.discard.backlog=true"
                            + TIERED);
            cli.fed("a\nb\nc\n").ok("produce orders --partition 1");
            cli.ok("topic trim orders --partition 1 --before 1");
            cli.eventually(
                    restore.replace(" orders", ""), topics -> assertThat(topics).hasSize(1));
            cli.eventually(
                    restore + " --dry-run",
                    topic -> assertThat(topic.at("/partitions/1").toString()).contains("\"start\":1,\"end\":3"));
            cli.eventually(
                    "topic describe orders",
                    topic -> assertThat(topic.at("/partitions/1/remote_size").asLong())
                            .isPositive());
        }
        try (LocalCluster fresh = start("new", share)) {
            Cli cli = cliOf(fresh);
            Path segments;
            try (Stream<Path> files = Files.walk(share)) {
                segments = files.filter(file -> file.endsWith("1/segments"))
                        .findFirst()
                        .orElseThrow();
            }
            Path away = Files.move(segments, folder.resolve("away"));
            assertThat(cli.run(restore).complaint()).contains("partition 1", "is missing");
            Files.move(away, segments);

            cli.createTopic("copies");
            assertThat(cli.ok(restore)).contains("Restored topic orders");

            cli.fed("d\n").ok("produce orders --partition 1");
            assertThat(cli.ok("consume orders --from-beginning --max-messages 3"))
                    .isEqualTo("b\nc\nd\n");
            assertThat(cli.ok("consume copies --from-beginning --max-messages 1"))
                    .isEqualTo("d\n");
            assertThat(cli.ok("config get --topic orders"))
                    .contains("999999999", "5000")
                    .doesNotContain("rookery.remote.restore");
            assertThat(cli.run(restore).complaint()).contains("exists", "--as");
            assertThat(cli.run(restore + " --as second").complaint()).contains("2 topics", "--topic-id");
            assertThat(cli.run(restore.replace("orders", "order")).complaint()).contains("has no topic 'order'");
        }
    }

    @Test
    void aStoreThatIsNotThereIsNamedByHealthAndWhenATopicIsTiered() {
        try (LocalCluster cluster = start("data", folder.resolve("unmounted"))) {
            Cli cli = cliOf(cluster);

            assertThat(cli.run("topic create orders" + TIERED).complaint()).contains("unmounted does not exist");
            Cli.Result health = cli.run("health");
            assertThat(health.exitCode()).isOne();
            assertThat(health.output()).contains("Remote storage on broker 1", "unmounted does not exist");
        }
    }

    private LocalCluster start(String name, Path share) {
        return LocalCluster.start(
                folder.resolve(name),
                1,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "remote.log.storage.system.enable", "true",
                        "rookery.remote.url", share.toUri().toString(),
                        "remote.log.manager.task.interval.ms", "50",
                        "rookery.progress.topic.num.partitions", "1"));
    }

    private static Cli cliOf(LocalCluster cluster) {
        return Cli.with("--bootstrap-server", cluster.bootstrapServers());
    }
}
