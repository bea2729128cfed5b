package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A tiered partition whose only replica is on broker 1 is written, read and given a second replica. */
final class TieringWorkload {
    private static final int BROKER = 1;
    private static final int RECORD_BYTES = 10_000;
    private static final double WRITE_MEGABYTES_PER_SECOND = 100;

    private final ClusterUnderTest cluster;
    private final int segmentRecords;
    private final int readRecords;

    TieringWorkload(ClusterUnderTest cluster) {
        this.cluster = cluster;
        segmentRecords = cluster.scale().of(10_000, 500);
        readRecords = 10 * segmentRecords;
    }

    Map<String, Double> run() throws Exception {
        warmUp();
        TopicPartition tiered = createTiered("tiered", segmentRecords, 2 * segmentRecords * RECORD_BYTES);
        Map<String, Double> figures = new HashMap<>(upload(tiered));
        figures.putAll(read(tiered));
        long began = System.nanoTime();
        cluster.reassign(List.of(tiered), List.of(BROKER, 3));
        figures.put("tier_in_sync_s", Timing.secondsSince(began));
        return figures;
    }

    /** Has the broker compile its code for remote data. */
    private void warmUp() throws Exception {
        TopicPartition warming = createTiered("warm-up", segmentRecords / 4, 1);
        write(warming, readRecords / 4, Double.MAX_VALUE);
        awaitRemote(warming, readRecords / 5);
        readRate(warming, readRecords / 5);
    }

    private Map<String, Double> upload(TopicPartition tiered) throws Exception {
        int records = 14 * segmentRecords;
        double requests = requests();
        write(tiered, records, WRITE_MEGABYTES_PER_SECOND);
        long written = System.nanoTime();
        Timing.waitUntil(
                "the uploads end", 0.05, () -> records - offset(tiered, OffsetSpec.latestTiered()) <= segmentRecords);
        return Map.of(
                "tier_uploads_end_after_s",
                Timing.secondsSince(written),
                "tier_upload_requests_per_gb",
                (requests() - requests) / megabytes(offset(tiered, OffsetSpec.latestTiered())) * 1000);
    }

    private Map<String, Double> read(TopicPartition tiered) throws Exception {
        TopicPartition local = cluster.create("untiered", 1, List.of(BROKER), Map.of("min.insync.replicas", "1"))
                .get(0);
        write(local, readRecords, Double.MAX_VALUE);
        awaitRemote(tiered, readRecords);
        var random = new Random(1);
        Map<String, Double> figures = Timing.medians(
                cluster.scale().rounds(15),
                () -> Map.of("tier_seek_ms", seekMillis(tiered, random.nextInt(readRecords))));
        figures.put("tier_read_local_mb_per_s", readRate(local, readRecords));
        double requests = requests();
        figures.put("tier_read_remote_mb_per_s", readRate(tiered, readRecords));
        figures.put("tier_read_requests_per_gb", (requests() - requests) / megabytes(readRecords) * 1000);
        return figures;
    }

    private TopicPartition createTiered(String topic, int recordsPerSegment, int localBytes) throws Exception {
        Map<String, String> configs = Map.of(
                "remote.storage.enable",
                "true",
                "min.insync.replicas",
                "1",
                "segment.bytes",
                String.valueOf(recordsPerSegment * RECORD_BYTES),
                "local.retention.bytes",
                String.valueOf(localBytes));
        return cluster.create(topic, 1, List.of(BROKER), configs).get(0);
    }

    private void awaitRemote(TopicPartition partition, int records) throws Exception {
        Timing.waitUntil("the records are remote", 0.1, () -> offset(partition, OffsetSpec.earliestLocal()) >= records);
    }

    private void write(TopicPartition partition, int records, double megabytesPerSecond) {
        byte[] value = new byte[RECORD_BYTES];
        new Random(1).nextBytes(value);
        long began = System.nanoTime();
        cluster.write(records, index -> {
            if (index % 100 == 0) {
                LockSupport.parkNanos(
                        (long) (1e9 * (megabytes(index) / megabytesPerSecond - Timing.secondsSince(began))));
            }
            return new ProducerRecord<>(partition.topic(), 0, null, value);
        });
    }

    /** A new consumer each time, since a seek waits for the fetch that its predecessor has under way. */
    private double seekMillis(TopicPartition partition, long offset) {
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(partition));
            consumer.endOffsets(List.of(partition));
            long began = System.nanoTime();
            consumer.seek(partition, offset);
            while (consumer.position(partition) == offset) {
                consumer.poll(Duration.ofMillis(100));
            }
            return 1000 * Timing.secondsSince(began);
        }
    }

    private double readRate(TopicPartition partition, int records) {
        try (var consumer = cluster.consumer(Map.of("fetch.max.wait.ms", 10))) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long began = System.nanoTime();
            while (consumer.position(partition) < records) {
                consumer.poll(Duration.ofMillis(100));
            }
            return megabytes(records) / Timing.secondsSince(began);
        }
    }

    private long offset(TopicPartition partition, OffsetSpec which) throws Exception {
        return cluster.admin()
                .listOffsets(Map.of(partition, which))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private double requests() throws IOException {
        return cluster.processes()
                .metrics(BROKER)
                .lines()
                .filter(line -> line.startsWith("rookery_remote_requests_total"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private static double megabytes(long records) {
        return records * (RECORD_BYTES / 1e6);
    }
}
