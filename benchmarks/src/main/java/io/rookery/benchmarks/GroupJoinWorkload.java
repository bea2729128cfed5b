package io.rookery.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** The time from one more consumer's subscription until a classic group of a hundred is stable again. */
record GroupJoinWorkload() implements Workload {
    private static final String TOPIC = "join";
    private static final int MEMBERS = 100;
    private static final int ROUNDS = 11;
    private static final int PARTITIONS = 120;
    // Members learn of a rebalance from a heartbeat, so the default of 3 s would be all that is measured.
    private static final int HEARTBEAT_MILLIS = 100;

    /** What a member held after its last poll. */
    private record Holding(int generation, int partitions) {}

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        cluster.create(TOPIC, PARTITIONS, List.of(1), Map.of());
        List<AtomicReference<Holding>> members = new ArrayList<>();
        try (var threads = new ConsumerThreads()) {
            for (int i = 0; i < MEMBERS; i++) {
                members.add(join(cluster, threads));
            }
            Timing.waitUntil("the group is stable", () -> isStable(members));
            return Map.of("group_stable_s", Timing.median(ROUNDS, () -> {
                members.add(join(cluster, threads));
                long began = System.nanoTime();
                Timing.waitUntil("the group is stable", () -> isStable(members));
                return Timing.secondsSince(began);
            }));
        }
    }

    private static AtomicReference<Holding> join(ClusterUnderTest cluster, ConsumerThreads threads) {
        var consumer = cluster.consumer(Map.of("group.id", TOPIC, "heartbeat.interval.ms", HEARTBEAT_MILLIS));
        var holding = new AtomicReference<>(new Holding(-1, 0));
        consumer.subscribe(List.of(TOPIC));
        threads.add(consumer, () -> {
            consumer.poll(Duration.ofMillis(50));
            holding.set(new Holding(
                    consumer.groupMetadata().generationId(),
                    consumer.assignment().size()));
        });
        return holding;
    }

    private static boolean isStable(List<AtomicReference<Holding>> members) {
        List<Holding> holdings = members.stream().map(AtomicReference::get).toList();
        return holdings.stream().map(Holding::generation).distinct().count() == 1
                && holdings.stream().mapToInt(Holding::partitions).sum() == PARTITIONS;
    }
}
