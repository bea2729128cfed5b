package io.rookery.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;

/**
 * Ten million delayed records of 8 bytes at scale 1, all in one partition that broker 1 leads. The workloads build on each other.
 * Each that disturbs the cluster gives the worst lateness of probes, which fall due every 10 ms meanwhile.
 */
enum PendingTimersWorkload implements Workload {
    FILL {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            cluster.create(SOURCE.topic(), 1, List.of(1, 2, 3), Map.of());
            cluster.create(TARGET.topic(), 1, List.of(2, 3, 1), Map.of());
            PAIR.withRoute(cluster);
            var random = new Random(1);
            int count = RECORDS * cluster.scale();
            long firstMillis = System.currentTimeMillis() + DAY_MILLIS;
            long began = System.nanoTime();
            cluster.write(
                    count,
                    index -> RoutedPair.dueAt(
                            new ProducerRecord<>(SOURCE.topic(), new byte[Long.BYTES]),
                            firstMillis + random.nextLong(30 * DAY_MILLIS)));
            // The route copies this one when it has read all the others.
            cluster.write(1, index -> PAIR.record(index, 0));
            Timing.waitUntil("the route has read all", () -> PAIR.copies(cluster) == 1);
            return Map.of("timers_added_per_s", count / Timing.secondsSince(began));
        }
    },
    /** It leaves broker 1 dead. */
    KILL_LEADER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            return Map.of("resumed_after_kill_s", longestLatenessSeconds(cluster, () -> {
                cluster.kill(1);
                return null;
            }));
        }
    },
    /** Start broker 1 just before. It gets the partition back as soon as it is in sync. */
    RETURN_LEADER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            Timing.waitUntil(
                    "broker 1 is in sync",
                    () -> cluster.describe(SOURCE.topic()).get(0).isr().size() == 3);
            return Map.of("resumed_on_restarted_broker_s", longestLatenessSeconds(cluster, () -> {
                cluster.admin()
                        .electLeaders(ElectionType.PREFERRED, Set.of(SOURCE))
                        .all()
                        .get();
                return null;
            }));
        }
    },
    /** It kills every broker. Have them started again at once, for the figure includes their start. */
    KILL_ALL {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            return Map.of("resumed_after_kill_of_all_s", longestLatenessSeconds(cluster, () -> {
                List.of(1, 2, 3).forEach(cluster::kill);
                return null;
            }));
        }
    };

    private static final TopicPartition SOURCE = new TopicPartition("timers", 0);
    private static final TopicPartition TARGET = new TopicPartition("timers-copies", 0);
    private static final RoutedPair PAIR = new RoutedPair(List.of(SOURCE), List.of(TARGET));
    private static final int RECORDS = 10_000_000;
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final int PROBES = 400;
    private static final int PROBE_MILLIS = 10;
    private static final int LEAD_MILLIS = 1000;

    private static double longestLatenessSeconds(ClusterUnderTest cluster, Callable<?> disturbance) throws Exception {
        try (var probes = new Lateness(cluster, PAIR.targets(), 0)) {
            long firstMillis = System.currentTimeMillis() + LEAD_MILLIS;
            cluster.write(PROBES, index -> PAIR.dueAt(index, firstMillis + (long) index * PROBE_MILLIS));
            Timing.waitUntil("the first probes have come", () -> probes.count() >= PROBES / 10);
            disturbance.call();
            if (probes.count() == PROBES) {
                throw new IllegalStateException("The probes were over before the disturbance");
            }
            return probes.sortedMillis(PROBES)[PROBES - 1] / 1000;
        }
    }
}
