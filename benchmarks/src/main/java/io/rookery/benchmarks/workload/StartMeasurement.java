package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.Map;

/** The start of three new brokers, and the memory of each just after it. */
record StartMeasurement() implements Measurement {
    @Override
    public Map<String, Double> measure(Clusters clusters) throws Exception {
        return Timing.medians(clusters.scale().rounds(3), () -> {
            try (var cluster = clusters.start(Map.of())) {
                return Map.of(
                        "start_s",
                        cluster.processes().startSeconds(),
                        "started_memory_mb",
                        cluster.processes().residentMegabytes());
            }
        });
    }
}
