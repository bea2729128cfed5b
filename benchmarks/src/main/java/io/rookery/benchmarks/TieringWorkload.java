package io.rookery.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A tiered partition whose only replica is on the broker {@code -Dtier.broker}. Requests are counted at
 * {@code -Dtier.metrics}, the address of that broker's metrics. The workloads build on each other in this order.
 */
enum TieringWorkload implements Workload {
    /** Fills a topic that is not tiered, for comparison. */
    FILL_LOCAL {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            cluster.create(LOCAL.topic(), 1, List.of(BROKER), Map.of("min.insync.replicas", "1"));
            write(cluster, LOCAL, READ_RECORDS, Double.MAX_VALUE);
            return Map.of();
        }
    },
    /** Has the broker compile its code for remote data, and creates the tiered topic. */
    WARM_UP {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            var warming = new TopicPartition("warm-up-" + BROKER, 0);
            cluster.create(warming.topic(), 1, List.of(BROKER), tiered(25_000_000, 1));
            write(cluster, warming, READ_RECORDS / 4, Double.MAX_VALUE);
            Timing.waitUntil(
                    "it is remote", () -> offset(cluster, warming, OffsetSpec.earliestLocal()) > READ_RECORDS / 5);
            readRate(cluster, warming, READ_RECORDS / 5);
            cluster.create(TIERED.topic(), 1, List.of(BROKER), tiered(SEGMENT_BYTES, TAIL_BYTES));
            return Map.of();
        }
    },
    /** Writes 100 MB/s, and watches how far the uploads are behind. */
    UPLOAD {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            int records = RECORDS * cluster.scale();
            double requests = requests();
            long began = System.nanoTime();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> write(cluster, TIERED, records, 100));
            long mostBehind = 0;
            while (!writer.isDone()) {
                mostBehind = Math.max(
                        mostBehind,
                        offset(cluster, TIERED, OffsetSpec.latest())
                                - offset(cluster, TIERED, OffsetSpec.latestTiered()));
                Thread.sleep(100);
            }
            writer.get();
            double seconds = Timing.secondsSince(began);
            Timing.waitUntil(
                    "the uploads end",
                    () -> records - offset(cluster, TIERED, OffsetSpec.latestTiered()) <= SEGMENT_BYTES / RECORD_BYTES);
            return Map.of(
                    "tier_write_mb_per_s",
                    megabytes(records) / seconds,
                    "tier_most_not_uploaded_mb",
                    megabytes(mostBehind),
                    "tier_uploads_end_after_s",
                    Timing.secondsSince(began) - seconds,
                    "tier_upload_requests_per_gb",
                    (requests() - requests) / megabytes(offset(cluster, TIERED, OffsetSpec.latestTiered())) * 1000);
        }
    },
    /** Seeks to remote offsets, and then reads 1 GB of remote records and of local ones. */
    READ {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            Timing.waitUntil(
                    "the records are remote",
                    () -> offset(cluster, TIERED, OffsetSpec.earliestLocal()) >= READ_RECORDS);
            var random = new Random(1);
            double[] seeks = new double[SEEKS];
            for (int seek = 0; seek < SEEKS; seek++) {
                seeks[seek] = seekMillis(cluster, random.nextInt(READ_RECORDS));
            }
            Arrays.sort(seeks);
            double local = readRate(cluster, LOCAL, READ_RECORDS);
            double requests = requests();
            double remote = readRate(cluster, TIERED, READ_RECORDS);
            return Map.of(
                    "tier_seek_median_ms",
                    seeks[SEEKS / 2],
                    "tier_seek_longest_ms",
                    seeks[SEEKS - 1],
                    "tier_read_local_mb_per_s",
                    local,
                    "tier_read_remote_mb_per_s",
                    remote,
                    "tier_read_requests_per_gb",
                    (requests() - requests) / megabytes(READ_RECORDS) * 1000);
        }
    },
    /** A writer's delays, alone and beside a consumer of remote records. */
    WRITER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            return new CatchUpReadWorkload(TIERED, List.of(BROKER, BROKER % 3 + 1, (BROKER + 1) % 3 + 1), 4, 8)
                    .run(cluster);
        }
    },
    /** Gives the partition a replica on broker 3. It begins with nothing, as a wiped one does. */
    NEW_REPLICA {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            long end = offset(cluster, TIERED, OffsetSpec.latest());
            long tail = end - offset(cluster, TIERED, OffsetSpec.earliestLocal());
            long began = System.nanoTime();
            cluster.reassign(List.of(TIERED), List.of(BROKER, 3));
            return Map.of(
                    "tier_in_sync_s",
                    Timing.secondsSince(began),
                    "tier_partition_mb",
                    megabytes(end),
                    "tier_tail_mb",
                    megabytes(tail));
        }
    };

    private static final int BROKER = Integer.getInteger("tier.broker", 1);
    private static final TopicPartition TIERED = new TopicPartition("tiered-" + BROKER, 0);
    private static final TopicPartition LOCAL = new TopicPartition("untiered-" + BROKER, 0);
    private static final int RECORD_BYTES = LongLogWorkload.RECORD_BYTES;
    private static final int RECORDS = 1_400_000_000 / RECORD_BYTES;
    private static final int READ_RECORDS = 1_000_000_000 / RECORD_BYTES;
    private static final int SEGMENT_BYTES = 100_000_000;
    private static final int TAIL_BYTES = 200_000_000;
    private static final int SEEKS = 15;

    private static Map<String, String> tiered(int segmentBytes, int localBytes) {
        return Map.of(
                "remote.storage.enable",
                "true",
                "min.insync.replicas",
                "1",
                "segment.bytes",
                String.valueOf(segmentBytes),
                "local.retention.bytes",
                String.valueOf(localBytes));
    }

    private static void write(
            ClusterUnderTest cluster, TopicPartition partition, int records, double megabytesPerSecond) {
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
    private static double seekMillis(ClusterUnderTest cluster, long offset) {
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(TIERED));
            consumer.endOffsets(List.of(TIERED));
            long began = System.nanoTime();
            consumer.seek(TIERED, offset);
            while (consumer.position(TIERED) == offset) {
                consumer.poll(Duration.ofMillis(100));
            }
            return 1000 * Timing.secondsSince(began);
        }
    }

    private static double readRate(ClusterUnderTest cluster, TopicPartition partition, int records) {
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

    private static long offset(ClusterUnderTest cluster, TopicPartition partition, OffsetSpec which) throws Exception {
        return cluster.admin()
                .listOffsets(Map.of(partition, which))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private static double requests() throws IOException {
        URI metrics = URI.create(
                requireNonNull(System.getProperty("tier.metrics"), "Give the broker's /metrics as -Dtier.metrics"));
        try (var text = metrics.toURL().openStream()) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("rookery_remote_requests_total"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        }
    }

    private static double megabytes(long records) {
        return records * (RECORD_BYTES / 1e6);
    }
}
