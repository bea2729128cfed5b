package io.rookery.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** 5,000 partitions at scale 1, with three replicas each. The later steps need the topics of the first. */
enum ManyPartitionsWorkload implements Workload {
    CREATE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            long began = System.nanoTime();
            for (String topic : TOPICS) {
                var newTopic = new NewTopic(topic, PARTITIONS_PER_TOPIC * cluster.scale(), (short) 3);
                cluster.admin().createTopics(List.of(newTopic)).all().get();
            }
            double create = Timing.secondsSince(began);
            try (var producer = producer(cluster)) {
                return Map.of("create_s", create, "first_write_s", secondsToWriteAll(cluster, producer));
            }
        }
    },

    /** It leaves the controller's broker dead. */
    KILL_CONTROLLER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            try (var producer = producer(cluster)) {
                double undisturbed = secondsToWriteAll(cluster, producer);
                cluster.kill(
                        cluster.admin().describeCluster().controller().get().id());
                return Map.of(
                        "write_all_s", undisturbed, "write_all_after_kill_s", secondsToWriteAll(cluster, producer));
            }
        }
    },

    AWAIT_SYNC {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            long began = System.nanoTime();
            for (String topic : TOPICS) {
                Timing.waitUntil(
                        topic + " is in sync",
                        () -> cluster.describe(topic).stream()
                                .allMatch(partition -> partition.isr().size() == 3));
            }
            return Map.of("all_in_sync_s", Timing.secondsSince(began));
        }
    };

    // Few and wide: a producer goes through all the partitions that it knows for each topic that is new to it.
    private static final List<String> TOPICS =
            IntStream.range(0, 20).mapToObj(number -> "many-" + number).toList();
    private static final int PARTITIONS_PER_TOPIC = 250;

    // The producer takes a whole batch of its memory for each partition.
    private static KafkaProducer<byte[], byte[]> producer(ClusterUnderTest cluster) {
        var producer =
                cluster.producer(Map.of("batch.size", 256, "retry.backoff.ms", 100, "retry.backoff.max.ms", 200));
        TOPICS.forEach(producer::partitionsFor);
        return producer;
    }

    private static double secondsToWriteAll(ClusterUnderTest cluster, KafkaProducer<byte[], byte[]> producer) {
        int width = PARTITIONS_PER_TOPIC * cluster.scale();
        long began = System.nanoTime();
        ClusterUnderTest.write(
                producer,
                TOPICS.size() * width,
                index -> new ProducerRecord<>(TOPICS.get(index / width), index % width, null, new byte[1]));
        return Timing.secondsSince(began);
    }
}
