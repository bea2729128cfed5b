package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The case in which Kafka 3.9 loses acknowledged records, with real processes. */
class LostTailIT {
    private static final String TOPIC = "ledger";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void theLastInSyncReplicaReturnsWithoutItsTail() throws IOException {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            cluster.createTopic(TOPIC);
            List<List<SteadyWriter.Entry>> acknowledged;
            try (var writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, BROKERS.size())) {
                writer.awaitProgress();
                cluster.stop(3);
                writer.awaitProgress();
                acknowledged = writer.finish();
            }
            cluster.stop(2);
            cluster.waitFor("broker 1 alone in the ISR")
                    .until(() -> cluster.partitions(TOPIC).stream()
                            .allMatch(partition -> partition.isr().stream()
                                    .map(Node::id)
                                    .toList()
                                    .equals(List.of(1))));

            cluster.kill(1);
            for (int partition = 0; partition < BROKERS.size(); partition++) {
                loseHalfOfTheLastRecords(cluster.logDirectory(1).resolve(TOPIC + "-" + partition));
            }
            cluster.start(1);
            cluster.start(3);

            cluster.waitFor("brokers 1 and 3").until(() -> cluster.liveBrokers().equals(List.of(1, 3)));
            cluster.waitFor("the partitions to wait for broker 2")
                    .during(Duration.ofSeconds(1))
                    .untilAsserted(() -> assertThat(cluster.partitions(TOPIC))
                            .allMatch(partition -> partition.leader() == null
                                    || partition.leader().isEmpty()));
            cluster.start(2);

            Audit.verify(cluster, TOPIC, acknowledged);
        }
    }

    private static void loseHalfOfTheLastRecords(Path log) throws IOException {
        try (Stream<Path> files = Files.list(log)) {
            Path last = files.filter(file -> file.toString().endsWith(".log"))
                    .max(Path::compareTo)
                    .orElseThrow();
            try (FileChannel segment = FileChannel.open(last, StandardOpenOption.WRITE)) {
                assertThat(segment.size()).isPositive();
                segment.truncate(segment.size() / 2);
            }
        }
    }
}
