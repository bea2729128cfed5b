package io.rookery.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One producer sends JSON under zstd in its default batches, as most applications do, and a consumer reads it. */
record CompressedWorkload() implements Workload {
    private static final String TOPIC = "compressed";
    private static final int PARTITIONS = 6;
    private static final int DISTINCT_VALUES = 10_000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        List<TopicPartition> partitions = cluster.create(TOPIC, PARTITIONS);
        var random = new Random(1);
        List<byte[]> values = IntStream.range(0, DISTINCT_VALUES)
                .mapToObj(number -> json(number, random))
                .toList();
        var acknowledgements = new Acknowledgements();
        try (var threads = new ClientThreads()) {
            var load = new SteadyLoad(cluster, threads.addReader(cluster, partitions));
            var producer = cluster.producer(Map.of("compression.type", "zstd"));
            threads.add(producer, () -> {
                values.forEach(value -> producer.send(new ProducerRecord<>(TOPIC, value), acknowledgements));
                acknowledgements.requireNoFailure();
            });
            load.warmUp(15);
            return load.measure("compressed");
        } finally {
            cluster.delete(TOPIC);
        }
    }

    /** About 200 bytes, of which a third differs from record to record. */
    private static byte[] json(int number, Random random) {
        return """
                {"invoice":%d,"account":"%s","state":"paid","warehouse":"north-2",\
                "lines":[{"article":%d,"count":%d,"cents":%d}],"currency":"EUR","source":"mobile-app"}\
                """.formatted(
                        number,
                        new UUID(random.nextLong(), random.nextLong()),
                        random.nextInt(100_000),
                        random.nextInt(1, 4),
                        random.nextInt(10_000))
                .getBytes(UTF_8);
    }
}
