package io.rookery.cli.records;

import io.rookery.cli.client.ClusterOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Works on a queue for {@code consume}. A job is accepted only once it has been printed. */
record QueueReader(ClusterOptions cluster, String group, String topic, long count) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(2);
    // An application's own properties may be borrowed for their login, and a share consumer refuses these.
    private static final List<String> NOT_FOR_SHARE_GROUPS = List.of(
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
            ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
            ConsumerConfig.GROUP_PROTOCOL_CONFIG,
            ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG,
            ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
            ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG,
            ConsumerConfig.ISOLATION_LEVEL_CONFIG,
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG);

    /** Prints and flushes. */
    interface Output {
        void print(List<ConsumerRecord<byte[], byte[]>> records) throws IOException;
    }

    void copy(Output output, CompletableFuture<Void> stopped, Consumer<String> warn) throws IOException {
        var consumer = cluster.create(
                () -> new KafkaShareConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        try {
            consumer.subscribe(List.of(topic));
            long wanted = count;
            while (wanted > 0 && !stopped.isDone()) {
                List<ConsumerRecord<byte[], byte[]>> jobs = new ArrayList<>();
                consumer.poll(POLL).forEach(jobs::add);
                int taken = (int) Math.min(wanted, jobs.size());
                output.print(jobs.subList(0, taken));
                for (int index = 0; index < jobs.size(); index++) {
                    consumer.acknowledge(
                            jobs.get(index), index < taken ? AcknowledgeType.ACCEPT : AcknowledgeType.RELEASE);
                }
                if (!jobs.isEmpty()) {
                    consumer.commitSync().values().stream()
                            .flatMap(Optional::stream)
                            .forEach(failure ->
                                    warn.accept("Some of the printed jobs may come again: " + failure.getMessage()));
                }
                wanted -= taken;
            }
        } finally {
            consumer.close(LEAVE_PATIENCE);
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties =
                cluster.clientProperties(Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
        NOT_FOR_SHARE_GROUPS.forEach(properties::remove);
        properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        properties.put(ConsumerConfig.SHARE_ACKNOWLEDGEMENT_MODE_CONFIG, "explicit");
        if (count < Long.MAX_VALUE) {
            // A job that is fetched and not printed would lose an attempt.
            properties.put(ConsumerConfig.SHARE_ACQUIRE_MODE_CONFIG, "record_limit");
            properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1);
        }
        return properties;
    }
}
