package io.rookery.benchmarks.workload;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;

/** Eight share consumers take jobs of 100 bytes and confirm them, while a producer keeps 20,000 waiting. */
enum QueueWorkload implements Workload {
    IN_BATCHES("jobs", "batch_optimized", 100, 50),
    ONE_AT_A_TIME("single_jobs", "record_limit", 1, 10);

    private static final int PARTITIONS = 6;
    private static final int WORKERS = 8;
    private static final int WAITING = 20_000;
    private static final int JOB_BYTES = 100;
    private static final Duration POLL = Duration.ofMillis(500);

    private final String queue;
    private final String acquireMode;
    private final int jobsPerPoll;
    private final int mostWarmUpSeconds;

    QueueWorkload(String queue, String acquireMode, int jobsPerPoll, int mostWarmUpSeconds) {
        this.queue = queue;
        this.acquireMode = acquireMode;
        this.jobsPerPoll = jobsPerPoll;
        this.mostWarmUpSeconds = mostWarmUpSeconds;
    }

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        cluster.create(queue, PARTITIONS);
        cluster.configure(ConfigResource.Type.GROUP, queue, Map.of("share.auto.offset.reset", "earliest"));
        var room = new Semaphore(WAITING);
        var confirmed = new AtomicLong();
        var acknowledgements = new Acknowledgements();
        try (var threads = new ClientThreads()) {
            var producer = cluster.producer(Map.of("batch.size", 4096));
            threads.add(producer, () -> {
                if (room.tryAcquire(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
                    producer.send(new ProducerRecord<>(queue, new byte[JOB_BYTES]), acknowledgements);
                }
                acknowledgements.requireNoFailure();
            });
            for (int number = 0; number < WORKERS; number++) {
                var worker = cluster.shareConsumer(
                        Map.of("group.id", queue, "share.acquire.mode", acquireMode, "max.poll.records", jobsPerPoll));
                worker.subscribe(List.of(queue));
                threads.add(worker, () -> {
                    int jobs = worker.poll(POLL).count();
                    // Jobs whose confirmation fails come again, and count then.
                    if (worker.commitSync().values().stream().allMatch(Optional::isEmpty)) {
                        confirmed.addAndGet(jobs);
                        room.release(jobs);
                    }
                });
            }
            var load = new SteadyLoad(cluster, confirmed::get);
            load.warmUp(mostWarmUpSeconds);
            return load.measure(queue);
        }
    }
}
