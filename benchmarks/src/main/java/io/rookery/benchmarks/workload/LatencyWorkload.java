package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** 1,000 records of 1 KB a second, from the time that a send was due until a consumer has the record. */
record LatencyWorkload() implements Workload {
    private static final String TOPIC = "latency";
    private static final int PARTITIONS = 6;
    private static final int VALUE_BYTES = 1000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        List<TopicPartition> partitions = cluster.create(TOPIC, PARTITIONS);
        // After a shorter warm-up Kafka is still compiling, and its latency is twenty times its real one.
        var writer = new PacedWriter(cluster, 1000, 0, 40, 10);
        try (var lateness = new Lateness(cluster, partitions, writer.endOfWarmUpMicros())) {
            double[] millis = lateness.sortedMillis(writer.send((index, atMicros) ->
                    new ProducerRecord<>(TOPIC, index % PARTITIONS, null, Lateness.value(atMicros, VALUE_BYTES))));
            return Map.of(
                    "latency_p50_ms", Timing.percentile(millis, 50), "latency_p99_ms", Timing.percentile(millis, 99));
        }
    }
}
