package io.rookery.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Kafka opens a stray log as it does any other, so only the log's name keeps it from harm. */
class StrayLogIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void kafkaLeavesAStrayLogWholeThoughItsSuccessorStartsBeyondIt() throws Exception {
        try (var cluster = new ProcessCluster(folder, Duration.ofSeconds(6))) {
            cluster.zooKeeper().start();
            start(cluster);
            cluster.rookery("topic create orders --partitions 1 --replication-factor 1")
                    .result();
            produce(cluster, "precious\n");
            cluster.stop(1);
            Files.writeString(
                    cluster.logDirectory(1).resolve("orders-0/partition.metadata"),
                    "version: 0\ntopic_id: q1Sh-9_ISia_zwGINzRvyQ");

            start(cluster);
            produce(cluster, "a\nb\nc\n");
            cluster.admin()
                    .deleteRecords(Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(3)))
                    .all()
                    .get();
            cluster.stop(1);
            cluster.startKafka(1);
            awaitServing(cluster);
            cluster.stop(1);
            start(cluster);

            cluster.rookery("stray restore orders --as recovered").result();
            assertThat(cluster.rookery("consume recovered --from-beginning --until-end")
                            .result())
                    .isEqualTo("precious\n");
        }
    }

    private static void start(ProcessCluster cluster) throws IOException {
        cluster.start(1);
        awaitServing(cluster);
    }

    private static void awaitServing(ProcessCluster cluster) {
        cluster.waitFor("the broker").until(() -> cluster.liveBrokers().equals(List.of(1)));
    }

    private static void produce(ProcessCluster cluster, String lines) throws IOException {
        cluster.rookery("produce orders").feed(lines.getBytes(UTF_8)).result();
    }
}
