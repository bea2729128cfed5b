package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.Map;
import java.util.Random;

/** Records of 100 bytes flow through a route at a steady rate, and a consumer of the target tells how late they are. */
enum RouteFlowWorkload implements Workload {
    /** What an undelayed route adds to the time from a send to a consumer. */
    LATENCY {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            RoutedPair pair = RoutedPair.create(cluster, "route-latency");
            // It runs first, on brokers that have yet to compile their code.
            var writer = new PacedWriter(cluster, 1000, 0, 40, 8);
            long from = writer.endOfWarmUpMicros();
            try (var source = new Lateness(cluster, pair.sources(), from);
                    var target = new Lateness(cluster, pair.targets(), from)) {
                int count = writer.send(pair::record);
                double direct = Timing.percentile(source.sortedMillis(count), 50);
                double routed = Timing.percentile(target.sortedMillis(count), 50);
                return Map.of("route_source_p50_ms", direct, "route_target_p50_ms", routed);
            }
        }
    },
    /** A route or a producer that could not keep up would fall further behind each second. */
    RATE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            RoutedPair pair = RoutedPair.create(cluster, "route-rate");
            PacedWriter writer = writer(cluster, cluster.scale().of(100_000, 10_000), 10);
            try (var target = new Lateness(cluster, pair.targets(), writer.endOfWarmUpMicros())) {
                int count = writer.send(pair::record);
                double[] millis = target.sortedMillis(count);
                return Map.of(
                        "route_behind_p50_ms", Timing.percentile(millis, 50),
                        "route_behind_p99_ms", Timing.percentile(millis, 99));
            }
        }
    },
    /** Each record is due one to three seconds after it is sent. */
    DUE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            RoutedPair pair = RoutedPair.create(cluster, "route-due");
            PacedWriter writer = writer(cluster, 10_000, 10);
            var random = new Random(1);
            try (var target = new Lateness(cluster, pair.targets(), writer.endOfWarmUpMicros())) {
                int count = writer.send(
                        (index, atMicros) -> pair.dueAt(index, atMicros / 1000 + random.nextInt(1000, 3000)));
                double[] millis = target.sortedMillis(count);
                return Map.of(
                        "route_late_p50_ms",
                        Timing.percentile(millis, 50),
                        "route_late_p99_ms",
                        Timing.percentile(millis, 99));
            }
        }
    };

    private static PacedWriter writer(ClusterUnderTest cluster, int rate, int lingerMillis) {
        return new PacedWriter(cluster, rate, lingerMillis, 10, 8);
    }
}
