package io.rookery.it.flink;

import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Copies one topic to another exactly once, until it is killed. Its arguments are the brokers and the two topics. */
public final class FlinkCopy {
    private static final int PARALLELISM = 2;
    private static final int CHECKPOINT_MILLIS = 500;

    private FlinkCopy() {}

    public static void main(String[] arguments) throws Exception {
        String brokers = arguments[0];
        var flink = StreamExecutionEnvironment.createLocalEnvironment(
                PARALLELISM,
                Configuration.fromMap(Map.of(
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "taskmanager.host", "127.0.0.1",
                        "rest.address", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1",
                        "restart-strategy.type", "exponential-delay")));
        flink.enableCheckpointing(CHECKPOINT_MILLIS);
        // The committer then has a producer of its own, whose connections are older than the writer's.
        flink.disableOperatorChaining();
        flink.fromSource(source(brokers, arguments[1]), WatermarkStrategy.noWatermarks(), "input")
                .sinkTo(sink(brokers, arguments[2]));
        flink.execute("copy");
    }

    private static KafkaSource<String> source(String brokers, String topic) {
        return KafkaSource.<String>builder()
                .setBootstrapServers(brokers)
                .setTopics(topic)
                .setGroupId("copy")
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
    }

    private static KafkaSink<String> sink(String brokers, String topic) {
        return KafkaSink.<String>builder()
                .setBootstrapServers(brokers)
                .setRecordSerializer(KafkaRecordSerializationSchema.builder()
                        .setTopic(topic)
                        .setValueSerializationSchema(new SimpleStringSchema())
                        .build())
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix("copy")
                // Flink's default of an hour is above a broker's transaction.max.timeout.ms.
                .setProperty("transaction.timeout.ms", "600000")
                .build();
    }
}
