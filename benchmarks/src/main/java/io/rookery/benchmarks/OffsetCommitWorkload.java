package io.rookery.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A hundred consumers, each in a group of its own, commit one offset after another and wait for each answer. */
record OffsetCommitWorkload() implements Workload {
    private static final int CONSUMERS = 100;
    private static final long WARM_UP_MILLIS = 30_000;
    private static final long ROUND_MILLIS = 4000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        TopicPartition partition =
                cluster.create("commits", 1, List.of(1, 2, 3), Map.of()).get(0);
        var commits = new AtomicLong();
        try (var threads = new ConsumerThreads()) {
            for (int i = 0; i < CONSUMERS; i++) {
                var consumer = cluster.consumer(Map.of("group.id", "commits-" + i));
                consumer.assign(List.of(partition));
                threads.add(consumer, () -> {
                    consumer.commitSync(Map.of(partition, new OffsetAndMetadata(commits.get())));
                    commits.incrementAndGet();
                });
            }
            Thread.sleep(WARM_UP_MILLIS);
            return Map.of("commits_per_s", Timing.median(3, () -> {
                long before = commits.get();
                long began = System.nanoTime();
                Thread.sleep(ROUND_MILLIS);
                return (commits.get() - before) / Timing.secondsSince(began);
            }));
        }
    }
}
