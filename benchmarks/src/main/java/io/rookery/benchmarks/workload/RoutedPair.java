package io.rookery.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** A source and a target with a route between them, which copies every record. */
record RoutedPair(List<TopicPartition> sources, List<TopicPartition> targets) {
    private static final int VALUE_BYTES = 100;

    /** With three partitions each, so that two of three copies go to another broker. */
    static RoutedPair create(ClusterUnderTest cluster, String name) throws Exception {
        return new RoutedPair(cluster.create(name, 3), cluster.create(name + "-copies", 3)).withRoute(cluster);
    }

    RoutedPair withRoute(ClusterUnderTest cluster) throws Exception {
        cluster.configure(
                ConfigResource.Type.TOPIC,
                sources.get(0).topic(),
                Map.of("rookery.route.all.to", targets.get(0).topic()));
        return this;
    }

    /** Records take the source's partitions in turn, and each has its own key. */
    ProducerRecord<byte[], byte[]> record(int index, long atMicros) {
        TopicPartition source = sources.get(index % sources.size());
        return new ProducerRecord<>(
                source.topic(),
                source.partition(),
                Integer.toString(index).getBytes(UTF_8),
                Lateness.value(atMicros, VALUE_BYTES));
    }

    ProducerRecord<byte[], byte[]> dueAt(int index, long dueMillis) {
        return dueAt(record(index, 1000 * dueMillis), dueMillis);
    }

    static ProducerRecord<byte[], byte[]> dueAt(ProducerRecord<byte[], byte[]> record, long dueMillis) {
        record.headers().add("rookery-deliver-at", Long.toString(dueMillis).getBytes(UTF_8));
        return record;
    }

    long copies(ClusterUnderTest cluster) throws Exception {
        return cluster
                .admin()
                .listOffsets(
                        targets.stream().collect(Collectors.toMap(target -> target, target -> OffsetSpec.latest())))
                .all()
                .get()
                .values()
                .stream()
                .mapToLong(end -> end.offset())
                .sum();
    }
}
