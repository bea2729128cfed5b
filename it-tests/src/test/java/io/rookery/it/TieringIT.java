package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import io.rookery.it.harness.SteadyWriter.Entry;
import io.rookery.tiering.store.s3.SeaweedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every broker loses its disk in turn under a writer, and then the whole cluster is lost. The store is a folder, since ten
 * processes take long to load the S3 client. With {@code -Drookery.s3=true} it is SeaweedFS.
 */
class TieringIT {
    private static final String LEDGER = "ledger";
    private static final int PARTITIONS = 3;
    private static final String BRISK =
            "remote.log.manager.task.interval.ms=300\nrookery.progress.topic.num.partitions=1\nrookery.heal.min.free.percent=0\n";

    @Test
    void allRecordsOutliveEveryDiskAndThenTheCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        if (!Boolean.getBoolean("rookery.s3")) {
            loseAndRestore(
                    folder,
                    "rookery.remote.url="
                            + Files.createDirectory(folder.resolve("share")).toUri());
            return;
        }
        try (var server = new SeaweedServer(folder.resolve("seaweed")).awaitReady()) {
            loseAndRestore(folder, """
                    rookery.remote.url=s3://%s/clusters
                    rookery.remote.s3.endpoint=%s
                    rookery.remote.s3.region=us-east-1
                    rookery.remote.s3.access.key.id=%s
                    rookery.remote.s3.secret.access.key=%s
                    """.formatted(
                    SeaweedServer.BUCKET, server.endpoint(), SeaweedServer.KEYS.id(), SeaweedServer.KEYS.secret()));
        }
    }

    private static void loseAndRestore(Path folder, String store) throws Exception {
        List<List<Entry>> acknowledged;
        try (var cluster = newCluster(folder.resolve("old"), store)) {
            cluster.start();
            acknowledged = wipeInTurn(cluster);
            Audit.verifyRecords(cluster, LEDGER, acknowledged);
            for (int partition = 0; partition < PARTITIONS; partition++) {
                awaitOffset(
                        cluster,
                        partition,
                        OffsetSpec.latestTiered(),
                        acknowledged.get(partition).size() - 1);
            }
            assertThat(cluster.timesLogged(SeaweedServer.KEYS.secret())).isZero();
        }
        try (var cluster = newCluster(folder.resolve("new"), store)) {
            cluster.start();

            assertThat(cluster.rookery("topic restore ledger --broker-config " + cluster.settings(1))
                            .result())
                    .contains("Restored topic ledger");

            Audit.verifyRecords(cluster, LEDGER, acknowledged);
        }
    }

    private static List<List<Entry>> wipeInTurn(ProcessCluster cluster) throws Exception {
        var topic = new NewTopic(LEDGER, PARTITIONS, (short) BROKERS.size())
                .configs(Map.of(
                        "remote.storage.enable",
                        "true",
                        "local.retention.bytes",
                        "1",
                        "rookery.remote.roll.ms",
                        "1000"));
        cluster.admin()
                .createTopics(List.of(topic), new CreateTopicsOptions().timeoutMs(30_000))
                .all()
                .get();
        try (var writer = new SteadyWriter(cluster.bootstrapServers(), LEDGER, PARTITIONS)) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                awaitOffset(cluster, partition, OffsetSpec.earliestLocal(), 1);
            }
            for (int broker : BROKERS) {
                cluster.kill(broker);
                Files.move(
                        cluster.logDirectory(broker),
                        cluster.logDirectory(broker).resolveSibling("lost-" + broker));
                cluster.start(broker);
                cluster.waitFor("broker " + broker + " to have copied the tails")
                        .until(() -> hasOnlyTails(cluster, broker)
                                && cluster.isInSync(LEDGER)
                                && cluster.isInSync("__rookery_progress"));
            }
            writer.awaitProgress();
            return writer.finish();
        }
    }

    private static boolean hasOnlyTails(ProcessCluster cluster, int broker) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> cluster.logDirectory(broker).resolve(LEDGER + "-" + partition))
                .allMatch(log -> Files.exists(log.resolve("rookery-offloaded"))
                        && !Files.exists(log.resolve("0".repeat(20) + ".log")));
    }

    private static void awaitOffset(ProcessCluster cluster, int index, OffsetSpec which, long least) {
        var partition = new TopicPartition(LEDGER, index);
        cluster.waitFor("offset " + least + " of " + partition + " in remote storage")
                .until(() -> cluster.admin()
                                .listOffsets(Map.of(partition, which))
                                .partitionResult(partition)
                                .get()
                                .offset()
                        >= least);
    }

    private static ProcessCluster newCluster(Path folder, String store) throws IOException {
        var cluster = new ProcessCluster(Files.createDirectory(folder));
        cluster.children().useJavaOptions("-Daws.disableEc2Metadata=true");
        cluster.configure(id -> BRISK + "remote.log.storage.system.enable=true\n" + store);
        return cluster;
    }
}
