package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.S3Server;
import java.util.HashMap;
import java.util.Map;

/** Starts a store that is 30 ms away and a cluster that uses it, for {@link TieringWorkload}. */
record TieringMeasurement() implements Measurement {
    private static final long DELAY_MILLIS = 30;

    @Override
    public Map<String, Double> measure(Clusters clusters) throws Exception {
        if (!S3Server.isInstalled()) {
            System.out.println(
                    "        SKIPPED: SeaweedFS's weed is not on the PATH. .ci/install-test-tools installs it.");
            return Map.of();
        }
        try (var store = new S3Server(clusters.workspace(), DELAY_MILLIS)) {
            store.awaitBucket();
            Map<String, String> settings = new HashMap<>(store.brokerSettings());
            settings.putAll(ProcessCluster.WITH_METRICS);
            settings.put(
                    "remote.log.manager.task.interval.ms",
                    String.valueOf(clusters.scale().of(5000, 1000)));
            try (var cluster = clusters.start(settings)) {
                return new TieringWorkload(cluster).run();
            }
        }
    }
}
