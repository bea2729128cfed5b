package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** 5,000 partitions with three replicas each, as a stock producer meets them. The later steps need the first. */
enum ManyPartitionsWorkload implements Workload {
    CREATE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            long began = System.nanoTime();
            for (String topic : TOPICS) {
                create(cluster, topic, width(cluster));
            }
            try (var producer = producer(cluster)) {
                writeToEach(cluster, producer);
            }
            double seconds = Timing.secondsSince(began);
            Timing.sleep(cluster.scale().seconds(10));
            double watched = cluster.scale().seconds(5);
            double cpuBefore = cluster.processes().cpuSeconds();
            Timing.sleep(watched);
            return Map.of(
                    "partitions_create_s",
                    seconds,
                    "partitions_idle_cpu_percent",
                    100 * (cluster.processes().cpuSeconds() - cpuBefore) / watched);
        }
    },
    /** Topics of one partition, each in a request of its own. The first half are warm-up. */
    ADD_TOPICS {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            int count = cluster.scale().of(100, 5);
            millisForEach(cluster, "warm-up-", count);
            return Map.of("topic_create_ms", millisForEach(cluster, "single-", count));
        }
    },
    KILL_CONTROLLER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            try (var producer = producer(cluster)) {
                writeToEach(cluster, producer);
                int controller = cluster.controller();
                long began = System.nanoTime();
                cluster.processes().kill(controller);
                writeToEach(cluster, producer);
                return Map.of("partitions_write_after_kill_s", Timing.secondsSince(began));
            }
        }
    };

    // Few and wide: a producer goes through all the partitions that it knows for each topic that is new to it.
    private static final List<String> TOPICS =
            IntStream.range(0, 20).mapToObj(number -> "many-" + number).toList();

    private static int width(ClusterUnderTest cluster) {
        return cluster.scale().of(250, 3);
    }

    private static void create(ClusterUnderTest cluster, String topic, int partitions) throws Exception {
        cluster.admin()
                .createTopics(List.of(new NewTopic(topic, partitions, (short) 3)))
                .all()
                .get();
    }

    private static double millisForEach(ClusterUnderTest cluster, String prefix, int topics) throws Exception {
        long began = System.nanoTime();
        for (int number = 0; number < topics; number++) {
            create(cluster, prefix + number, 1);
        }
        return 1000 * Timing.secondsSince(began) / topics;
    }

    // The producer takes a whole batch of its memory for each partition.
    private static KafkaProducer<byte[], byte[]> producer(ClusterUnderTest cluster) {
        var producer = cluster.producer(Map.of(
                "batch.size",
                256,
                "retry.backoff.ms",
                100,
                "retry.backoff.max.ms",
                200,
                "max.block.ms",
                240_000,
                "delivery.timeout.ms",
                240_000));
        TOPICS.forEach(producer::partitionsFor);
        return producer;
    }

    private static void writeToEach(ClusterUnderTest cluster, KafkaProducer<byte[], byte[]> producer) {
        int width = width(cluster);
        ClusterUnderTest.write(
                producer,
                TOPICS.size() * width,
                index -> new ProducerRecord<>(TOPICS.get(index / width), index % width, null, new byte[1]));
    }
}
