package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A {@link Copier} works while it and the brokers are killed. Its output is exactly the input that it has committed. */
class ExactlyOnceIT {
    private static final int RECORDS_PER_PARTITION = 40_000;
    private static final int RECORDS_BETWEEN_FAULTS = 90;
    private static final List<Integer> PARTITIONS = List.of(0, 1, 2);

    @Test
    void eachRecordIsCopiedOnce(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (var cluster = new ProcessCluster(folder);
                var applications = new Children(folder)) {
            cluster.start();
            cluster.createTopic(Copier.INPUT);
            cluster.createTopic(Copier.OUTPUT);
            fill(cluster);
            Child copier = startCopier(cluster, applications);

            // Each broker leads a partition of both topics, and the coordinators move on as their brokers die.
            int coordinator = cluster.waitFor("the coordinator")
                    .until(
                            () -> cluster.partitions("__transaction_state")
                                    .get(0)
                                    .leader()
                                    .id(),
                            id -> id > 0);
            for (int round = 0; round < ProcessCluster.BROKERS.size(); round++) {
                int victim = 1 + (coordinator - 1 + round) % ProcessCluster.BROKERS.size();
                awaitReplicas(cluster);
                cluster.kill(victim);
                awaitProgress(cluster, copier);
                cluster.start(victim);
                copier.kill();
                copier = startCopier(cluster, applications);
            }
            copier.kill();
            cluster.waitFor("the last transaction's end")
                    .untilAsserted(() -> cluster.admin()
                            .fenceProducers(List.of(Copier.ID))
                            .all()
                            .get());

            List<String> expected = new ArrayList<>();
            committed(cluster)
                    .forEach((partition, next) -> LongStream.range(0, next.offset())
                            .forEach(offset -> expected.add(Copier.transform(partition.partition(), offset))));
            assertThat(output(cluster).stream().sorted().toList())
                    .isEqualTo(expected.stream().sorted().toList());
        }
    }

    private static void fill(ProcessCluster cluster) {
        Map<String, Object> settings = Map.of("bootstrap.servers", cluster.bootstrapServers());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < RECORDS_PER_PARTITION; i++) {
                PARTITIONS.forEach(partition -> producer.send(new ProducerRecord<>(Copier.INPUT, partition, "", "")));
            }
        }
    }

    private static Child startCopier(ProcessCluster cluster, Children applications) throws IOException {
        Child copier = applications.java(Copier.ID, Copier.class, cluster.bootstrapServers());
        awaitProgress(cluster, copier);
        return copier;
    }

    private static void awaitReplicas(ProcessCluster cluster) {
        for (String topic : List.of(Copier.INPUT, Copier.OUTPUT, "__consumer_offsets", "__transaction_state")) {
            cluster.waitFor("all replicas of " + topic).until(() -> cluster.isInSync(topic));
        }
    }

    private static void awaitProgress(ProcessCluster cluster, Child copier) {
        long goal = copied(cluster) + RECORDS_BETWEEN_FAULTS;
        waitFor("more commits")
                .failFast(() -> assertThat(copier.isAlive()).as(copier::errors).isTrue())
                .until(() -> copied(cluster) >= goal);
    }

    private static long copied(ProcessCluster cluster) {
        return committed(cluster).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    private static Map<TopicPartition, OffsetAndMetadata> committed(ProcessCluster cluster) {
        return cluster.waitFor("the committed offsets")
                .until(
                        () -> cluster.admin()
                                .listConsumerGroupOffsets(Copier.ID)
                                .partitionsToOffsetAndMetadata()
                                .get(),
                        any -> true);
    }

    private static List<String> output(ProcessCluster cluster) {
        try (var reader = new CommittedReader(cluster.bootstrapServers(), Copier.OUTPUT)) {
            return reader.all();
        }
    }
}
