package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.SteadyWriter.Entry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Compares what a cluster holds with what it acknowledged. */
public final class Audit {
    private Audit() {}

    /** Each record is read once, in order and at its acknowledged offset, and the replicas hold the same bytes. */
    public static void verify(ProcessCluster cluster, String topic, List<List<Entry>> acknowledged) {
        verifyRecords(cluster, topic, acknowledged);
        for (int index = 0; index < acknowledged.size(); index++) {
            var partition = new TopicPartition(topic, index);
            cluster.waitFor("identical replicas of " + partition)
                    .untilAsserted(() -> assertReplicasAlike(cluster, partition));
        }
    }

    /** Without the comparison of the replicas, which in a tiered topic may begin at different offsets. */
    public static void verifyRecords(ProcessCluster cluster, String topic, List<List<Entry>> acknowledged) {
        cluster.waitFor("all replicas in sync").until(() -> cluster.isInSync(topic));
        for (int index = 0; index < acknowledged.size(); index++) {
            var partition = new TopicPartition(topic, index);
            List<Entry> expected = acknowledged.get(index);
            List<Entry> read =
                    read(cluster, partition, expected.get(expected.size() - 1).offset());
            for (int i = 0; i < Math.min(read.size(), expected.size()); i++) {
                assertThat(read.get(i)).as("record %d of %s", i, partition).isEqualTo(expected.get(i));
            }
            assertThat(read.size()).as("the records in %s", partition).isEqualTo(expected.size());
        }
    }

    private static List<Entry> read(ProcessCluster cluster, TopicPartition partition, long lastAcknowledged) {
        Consumer<String, String> consumer = new KafkaConsumer<>(
                cluster.client(Map.of(
                        ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        cluster.bootstrapServers(),
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                        "none",
                        ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                        Integer.MAX_VALUE)),
                new StringDeserializer(),
                new StringDeserializer());
        try {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            // A new leader's high watermark may take a moment to cover what its predecessor acknowledged.
            long end = cluster.waitFor("the last acknowledged record of " + partition)
                    .pollInSameThread()
                    .until(
                            () -> consumer.endOffsets(List.of(partition)).get(partition),
                            offset -> offset > lastAcknowledged);
            List<Entry> entries = new ArrayList<>();
            Patience.waitFor("the records of " + partition).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> entries.add(new Entry(record.offset(), record.value())));
                return consumer.position(partition) >= end;
            });
            return entries;
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static void assertReplicasAlike(ProcessCluster cluster, TopicPartition partition) throws IOException {
        byte[] first = segments(cluster.logDirectory(1).resolve(partition.toString()));
        assertThat(first.length).isPositive();
        for (int id : ProcessCluster.BROKERS) {
            byte[] other = segments(cluster.logDirectory(id).resolve(partition.toString()));
            assertThat(Arrays.mismatch(first, other))
                    .as("the first byte that differs on brokers 1 and %d", id)
                    .isEqualTo(-1);
        }
    }

    /** End to end, because a follower that appends many batches at once may begin a segment at another offset. */
    private static byte[] segments(Path directory) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".log"))
                    .sorted()
                    .toList()) {
                Files.copy(file, bytes);
            }
        }
        return bytes.toByteArray();
    }
}
