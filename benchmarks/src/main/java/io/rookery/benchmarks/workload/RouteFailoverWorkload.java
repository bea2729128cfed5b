package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The leader of a million delayed records is killed. The figure is the worst lateness of probes that fall due meanwhile. */
record RouteFailoverWorkload() implements Workload {
    private static final String SOURCE = "timers";
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final int PROBES = 400;
    private static final int PROBE_MILLIS = 10;
    private static final int LEAD_MILLIS = 1000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        RoutedPair pair = new RoutedPair(
                        cluster.create(SOURCE, 1, List.of(1, 2, 3), Map.of()),
                        cluster.create(SOURCE + "-copies", 1, List.of(2, 3, 1), Map.of()))
                .withRoute(cluster);
        fill(cluster, pair);
        try (var probes = new Lateness(cluster, pair.targets(), 0)) {
            long firstMillis = System.currentTimeMillis() + LEAD_MILLIS;
            cluster.write(PROBES, index -> pair.dueAt(index, firstMillis + (long) index * PROBE_MILLIS));
            Timing.waitUntil("the first probes have come", () -> probes.count() >= PROBES / 10);
            cluster.processes().kill(1);
            if (probes.count() == PROBES) {
                throw new IllegalStateException("The probes were over before the kill");
            }
            return Map.of("route_late_after_kill_s", probes.sortedMillis(PROBES)[PROBES - 1] / 1000);
        }
    }

    private static void fill(ClusterUnderTest cluster, RoutedPair pair) throws Exception {
        var random = new Random(1);
        long firstMillis = System.currentTimeMillis() + DAY_MILLIS;
        cluster.write(
                cluster.scale().of(1_000_000, 10_000),
                index -> RoutedPair.dueAt(
                        new ProducerRecord<>(SOURCE, new byte[Long.BYTES]),
                        firstMillis + random.nextLong(30 * DAY_MILLIS)));
        // The route copies this one when it has read all the others.
        cluster.write(1, index -> pair.record(index, 0));
        Timing.waitUntil("the route has read all", () -> pair.copies(cluster) == 1);
    }
}
