package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Real brokers outlive their ZooKeeper's data, under a writer. */
class ZooKeeperLossIT {
    private static final String TOPIC = "ledger";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void leadersServeOnAndARestoreKeepsEveryRecordAndOffset() throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            cluster.createTopic(TOPIC);
            Map<TopicPartition, OffsetAndMetadata> offsets =
                    Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(1));
            List<List<SteadyWriter.Entry>> acknowledged;
            try (var writer = new SteadyWriter(cluster.bootstrapServers(), TOPIC, BROKERS.size())) {
                writer.awaitProgress();
                cluster.waitFor("a commit")
                        .untilAsserted(() -> cluster.admin()
                                .alterConsumerGroupOffsets("billing", offsets)
                                .all()
                                .get());

                cluster.zooKeeper().comeBackEmpty();
                cluster.waitFor("every broker to notice")
                        .until(() -> cluster.timesLogged("has no cluster") >= BROKERS.size());
                writer.awaitProgress();
                assertThat(cluster.zooKeeper().has("/brokers")).isFalse();

                cluster.children()
                        .rookery("znodes", "restore", cluster.settings(2).toString(), "--yes")
                        .result();
                for (int id : BROKERS) {
                    assertThat(cluster.awaitExit(id).errors()).contains("has been restored. Start this broker again.");
                    cluster.start(id);
                }
                writer.awaitProgress();
                acknowledged = writer.finish();
            }

            Audit.verify(cluster, TOPIC, acknowledged);
            cluster.waitFor("the group's offsets")
                    .until(() -> cluster.admin()
                            .listConsumerGroupOffsets("billing")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .equals(offsets));
        }
    }
}
