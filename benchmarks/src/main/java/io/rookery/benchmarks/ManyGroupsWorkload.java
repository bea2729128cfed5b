package io.rookery.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** 100 groups of one consumer at scale 1. Each waits for records, sends heartbeats, and commits every five seconds. */
record ManyGroupsWorkload() implements Workload {
    private static final String TOPIC = "groups";
    private static final int GROUPS = 100;
    private static final double COMMIT_SECONDS = 5;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        cluster.create(TOPIC, 3);
        var commits = new ConcurrentHashMap<String, Long>();
        int count = GROUPS * cluster.scale();
        try (var threads = new ConsumerThreads()) {
            long began = System.nanoTime();
            for (int number = 0; number < count; number++) {
                join(cluster, threads, TOPIC + "-" + number, commits);
            }
            Timing.waitUntil("every group has committed", () -> commits.size() == count);
            return Map.of("all_groups_join_s", Timing.secondsSince(began), "groups_cpu_percent", cluster.cpuPercent());
        }
    }

    private static void join(
            ClusterUnderTest cluster, ConsumerThreads threads, String group, Map<String, Long> commits) {
        var consumer = cluster.consumer(Map.of("group.id", group, "retry.backoff.max.ms", 1000));
        consumer.subscribe(List.of(TOPIC));
        threads.add(consumer, () -> {
            consumer.poll(Duration.ofSeconds(1));
            Long last = commits.get(group);
            if (!consumer.assignment().isEmpty() && (last == null || Timing.secondsSince(last) >= COMMIT_SECONDS)) {
                consumer.commitSync();
                commits.put(group, System.nanoTime());
            }
        });
    }
}
