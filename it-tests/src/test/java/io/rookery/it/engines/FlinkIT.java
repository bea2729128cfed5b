package io.rookery.it.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.ProcessCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink's exactly-once sink, with its writer and committer apart, while the transaction coordinator is killed. */
class FlinkIT {
    private static final int RECORDS_PER_ROUND = 100;
    private static final int ROUNDS = 4;

    @ParameterizedTest
    @ValueSource(strings = {"flink-1.20", "flink-2.0"})
    void eachRecordIsCopiedOnce(String version, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            try (var job = new CopyJob(cluster, version, "io.rookery.it.flink.FlinkCopy");
                    CommittedReader output = job.readOutput()) {
                Child flink = job.start();
                copyInRounds(job, output);

                int coordinator = cluster.partitions("__transaction_state")
                        .get(0)
                        .leader()
                        .id();
                for (String topic : List.of("__transaction_state", "__consumer_offsets")) {
                    cluster.waitFor("all replicas of " + topic).until(() -> cluster.isInSync(topic));
                }
                job.feed(RECORDS_PER_ROUND);
                cluster.kill(coordinator);
                copyInRounds(job, output);
                cluster.start(coordinator);
                cluster.awaitEveryBrokerLeading(CopyJob.OUTPUT);
                copyInRounds(job, output);

                assertThat(flink.isAlive()).as(flink::errors).isTrue();
                assertThat(output.all()).containsExactlyInAnyOrderElementsOf(job.input());
            }
        }
    }

    /** Each round waits for its commit, so each is at least one transaction. */
    private static void copyInRounds(CopyJob job, CommittedReader output) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            job.feed(RECORDS_PER_ROUND);
            output.awaitAtLeast(job.input().size());
        }
    }
}
