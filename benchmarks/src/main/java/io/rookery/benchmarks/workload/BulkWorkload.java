package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Rounds of 500 MB in records of 1 KB, written to six partitions and read back at the same time: the cost of a byte. */
record BulkWorkload() implements Workload {
    private static final int PARTITIONS = 6;
    private static final int RECORD_BYTES = 1000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        var rounds = new AtomicInteger();
        Callable<Map<String, Double>> round = () -> round(cluster, "bulk-" + rounds.incrementAndGet());
        Timing.medians(cluster.scale().of(6, 0), round);
        Map<String, Double> figures = Timing.medians(cluster.scale().rounds(3), round);
        figures.put("loaded_memory_mb", cluster.processes().residentMegabytes());
        return figures;
    }

    private static Map<String, Double> round(ClusterUnderTest cluster, String topic) throws Exception {
        List<TopicPartition> partitions = cluster.create(topic, PARTITIONS);
        int records = cluster.scale().of(500_000, 10_000);
        double megabytes = records * (RECORD_BYTES / 1e6);
        byte[] value = new byte[RECORD_BYTES];
        new Random(1).nextBytes(value);
        try (var threads = new ClientThreads()) {
            LongSupplier read = threads.addReader(cluster, partitions);
            // The reader connects meanwhile, and the last round's files are deleted.
            Timing.sleep(0.7);
            double cpuBefore = cluster.processes().cpuSeconds();
            long began = System.nanoTime();
            cluster.write(records, index -> new ProducerRecord<>(topic, index % PARTITIONS, null, value));
            Timing.waitUntil("all is read back", () -> read.getAsLong() == records);
            return Map.of(
                    "bulk_mb_per_s",
                    megabytes / Timing.secondsSince(began),
                    "bulk_cpu_s_per_gb",
                    (cluster.processes().cpuSeconds() - cpuBefore) / megabytes * 1000);
        } finally {
            cluster.delete(topic);
        }
    }
}
