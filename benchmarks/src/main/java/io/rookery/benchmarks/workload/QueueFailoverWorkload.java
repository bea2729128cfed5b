package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/**
 * How long after the kill of a queue's leader a worker gets jobs again, and how long until their
 * acknowledgement is confirmed. The jobs are written beforehand, so no producer's wait counts. It leaves that broker dead.
 */
record QueueFailoverWorkload() implements Workload {
    private static final String NAME = "queue-kill";
    private static final int WORKERS = 4;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long NEVER = Long.MAX_VALUE;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        TopicPartition queue = cluster.create(NAME, 1).get(0);
        cluster.configure(ConfigResource.Type.GROUP, NAME, Map.of("share.auto.offset.reset", "earliest"));
        byte[] job = new byte[20];
        try (var producer = cluster.producer(Map.of("linger.ms", 10))) {
            ClusterUnderTest.write(
                    producer,
                    cluster.scale().of(1_000_000, 200_000),
                    index -> new ProducerRecord<>(queue.topic(), job));
        }
        int leader = cluster.describe(NAME).get(0).leader().id();
        var progress = new Progress();
        try (var workers = new ClientThreads()) {
            for (int number = 0; number < WORKERS; number++) {
                ShareConsumer<byte[], byte[]> worker = cluster.shareConsumer(Map.of("group.id", NAME));
                worker.subscribe(List.of(NAME));
                workers.add(worker, () -> progress.work(worker));
            }
            Timing.waitUntil(
                    "the workers are busy",
                    () -> progress.rounds.get() >= cluster.scale().of(200, 10));
            long killNanos = System.nanoTime();
            cluster.processes().kill(leader);
            // The dead leader's last answers may still be on their way.
            Thread.sleep(POLL.toMillis());
            progress.killed = true;
            Timing.waitUntil("a job is confirmed again", () -> progress.firstConfirmedNanos.get() != NEVER);
            return Map.of(
                    "job_after_kill_s", (progress.firstJobNanos.get() - killNanos) / 1e9,
                    "job_confirmed_after_kill_s", (progress.firstConfirmedNanos.get() - killNanos) / 1e9);
        }
    }

    private static final class Progress {
        private final AtomicLong rounds = new AtomicLong();
        private final AtomicLong firstJobNanos = new AtomicLong(NEVER);
        private final AtomicLong firstConfirmedNanos = new AtomicLong(NEVER);
        private volatile boolean killed;

        void work(ShareConsumer<byte[], byte[]> worker) {
            if (worker.poll(POLL).isEmpty()) {
                return;
            }
            boolean isAfterKill = killed;
            long gotNanos = System.nanoTime();
            // Only the new leader can confirm, which proves that these jobs came from it.
            if (worker.commitSync().values().stream().allMatch(Optional::isEmpty) && isAfterKill) {
                firstJobNanos.accumulateAndGet(gotNanos, Math::min);
                firstConfirmedNanos.accumulateAndGet(System.nanoTime(), Math::min);
            }
            rounds.incrementAndGet();
        }
    }
}
