package io.rookery.benchmarks;

import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Records of 100 bytes flow through a route at a steady rate, and a consumer of the target tells how late they are. */
enum RouteFlowWorkload implements Workload {
    /** What an undelayed route adds to the time from a send to a consumer. */
    LATENCY {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            int rate = 1000;
            RoutedPair pair = RoutedPair.create(cluster, "route-latency");
            long from = endOfWarmUp();
            try (var source = new Lateness(cluster, pair.sources(), from);
                    var target = new Lateness(cluster, pair.targets(), from)) {
                int count = send(cluster, rate, 0, pair::record);
                double direct = Timing.percentile(source.sortedMillis(count), 50);
                double routed = Timing.percentile(target.sortedMillis(count), 50);
                return Map.of("source_p50_ms", direct, "target_p50_ms", routed, "route_adds_p50_ms", routed - direct);
            }
        }
    },
    /** A route or a producer that could not keep up would fall further behind each second. */
    RATE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            RoutedPair pair = RoutedPair.create(cluster, "route-rate");
            try (var target = new Lateness(cluster, pair.targets(), endOfWarmUp())) {
                int count = send(cluster, 100_000, 10, pair::record);
                double[] millis = target.sortedMillis(count);
                return Map.of(
                        "behind_p50_ms", Timing.percentile(millis, 50),
                        "behind_p99_ms", Timing.percentile(millis, 99));
            }
        }
    },
    /** Each record is due one to three seconds after it is sent. */
    DUE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            RoutedPair pair = RoutedPair.create(cluster, "route-due");
            var random = new Random(1);
            try (var target = new Lateness(cluster, pair.targets(), endOfWarmUp())) {
                int count = send(
                        cluster,
                        10_000,
                        10,
                        (index, atMicros) -> pair.dueAt(index, atMicros / 1000 + random.nextInt(1000, 3000)));
                double[] millis = target.sortedMillis(count);
                return Map.of(
                        "late_p50_ms", Timing.percentile(millis, 50), "late_p99_ms", Timing.percentile(millis, 99));
            }
        }
    };

    private static final int WARM_UP_SECONDS = 15;
    private static final int SECONDS = 10;

    private interface Source {
        ProducerRecord<byte[], byte[]> record(int index, long atMicros);
    }

    private static long endOfWarmUp() {
        return Lateness.nowMicros() + 1_000_000L * WARM_UP_SECONDS;
    }

    /** A record bears the time at which its send was due, so a stalled producer hides nothing. Returns their number. */
    private static int send(ClusterUnderTest cluster, int rate, int lingerMillis, Source records) {
        int count = rate * (WARM_UP_SECONDS + SECONDS);
        try (var producer = cluster.producer(Map.of("batch.size", 262_144, "linger.ms", lingerMillis))) {
            long began = Lateness.nowMicros();
            ClusterUnderTest.write(producer, count, index -> {
                long atMicros = began + index * 1_000_000L / rate;
                for (long left = atMicros - Lateness.nowMicros(); left > 0; left = atMicros - Lateness.nowMicros()) {
                    // Waking for each of many records would take the brokers' CPU.
                    LockSupport.parkNanos(1000 * Math.max(left, lingerMillis * 100L));
                }
                return records.record(index, atMicros);
            });
        }
        return count;
    }
}
