package io.rookery.it.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Spark Structured Streaming reads and writes, and a second run carries on from the checkpoint of the first. */
class SparkIT {
    private static final int RECORDS_PER_RUN = 500;

    @Test
    void aQueryResumesFromItsCheckpointWhileABrokerIsDead(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.start();
            try (var job = new CopyJob(cluster, "spark", "io.rookery.it.spark.SparkCopy");
                    CommittedReader output = job.readOutput()) {
                job.feed(RECORDS_PER_RUN);
                run(job);
                assertThat(output.all()).containsExactlyInAnyOrderElementsOf(job.input());

                cluster.kill(cluster.aLeaderOf(CopyJob.INPUT));
                job.feed(RECORDS_PER_RUN);
                run(job);

                assertThat(output.all()).containsExactlyInAnyOrderElementsOf(job.input());
            }
        }
    }

    /** On a busy machine, Spark's start alone can take as long as the usual limit. */
    private static void run(CopyJob job) throws IOException {
        Child spark = job.start();
        Patience.waitFor("the end of the query")
                .atMost(Patience.LIMIT.multipliedBy(4))
                .until(() -> !spark.isAlive());
        assertThat(spark.exitCode()).as(spark::errors).isZero();
    }
}
