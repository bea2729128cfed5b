package io.rookery.benchmarks;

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
final class QueueFailoverWorkload implements Workload {
    private static final String NAME = "queue-kill";
    private static final int WORKERS = 4;
    private static final int JOBS = 2_000_000;
    private static final int WARM_UP_ROUNDS = 200;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long NEVER = Long.MAX_VALUE;

    private final AtomicLong rounds = new AtomicLong();
    private final AtomicLong firstJobNanos = new AtomicLong(NEVER);
    private final AtomicLong firstConfirmedNanos = new AtomicLong(NEVER);
    private volatile boolean killed;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        TopicPartition queue = cluster.create(NAME, 1).get(0);
        cluster.configure(ConfigResource.Type.GROUP, NAME, Map.of("share.auto.offset.reset", "earliest"));
        byte[] job = new byte[20];
        try (var producer = cluster.producer(Map.of("linger.ms", 10))) {
            ClusterUnderTest.write(producer, JOBS, index -> new ProducerRecord<>(queue.topic(), job));
        }
        int leader = cluster.describe(NAME).get(0).leader().id();
        try (var workers = new ConsumerThreads()) {
            for (int number = 0; number < WORKERS; number++) {
                ShareConsumer<byte[], byte[]> worker = cluster.shareConsumer(NAME);
                worker.subscribe(List.of(NAME));
                workers.add(worker, () -> work(worker));
            }
            Timing.waitUntil("the workers are busy", () -> rounds.get() >= WARM_UP_ROUNDS);
            long killNanos = System.nanoTime();
            cluster.kill(leader);
            // The dead leader's last answers may still be on their way.
            Thread.sleep(POLL.toMillis());
            killed = true;
            Timing.waitUntil("a job is confirmed again", () -> firstConfirmedNanos.get() != NEVER);
            return Map.of(
                    "job_after_kill_s", (firstJobNanos.get() - killNanos) / 1e9,
                    "job_confirmed_after_kill_s", (firstConfirmedNanos.get() - killNanos) / 1e9);
        }
    }

    private void work(ShareConsumer<byte[], byte[]> worker) {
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
