package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.OldClient;
import io.rookery.it.harness.Patience;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java clients from before record format 2: 0.9 speaks format 0, and 0.10 format 1. */
class OldClientsIT {
    private static final String TOPIC = "orders";
    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4");

    @ParameterizedTest
    @ValueSource(strings = {"0.9", "0.10"})
    void oldAndNewClientsReadEachOtherInEveryCodec(String release, @TempDir Path folder) throws Exception {
        Map<String, String> settings =
                Map.of("offsets.topic.num.partitions", "1", "group.initial.rebalance.delay.ms", "0");
        try (var cluster = LocalCluster.start(folder, 1, LocalCluster.FREE_PORTS, settings)) {
            String servers = cluster.bootstrapServers();
            List<String> byOld = new ArrayList<>();
            try (var old = new OldClient(release, servers)) {
                for (String codec : CODECS) {
                    long next = byOld.size();
                    List<String> values = List.of(codec + " 1", codec + " 2", codec + " 3");
                    assertThat(old.produce(TOPIC, codec, values)).containsExactly(next, next + 1, next + 2);
                    byOld.addAll(values);
                }
                assertThat(old.consume(TOPIC, "billing", byOld.size())).isEqualTo(byOld);
            }
            assertThat(consume(servers, byOld.size())).isEqualTo(byOld);

            CODECS.forEach(codec -> produceWithHeader(servers, codec));
            try (var old = new OldClient(release, servers)) {
                assertThat(old.consume(TOPIC, "billing", CODECS.size())).isEqualTo(CODECS);
            }
        }
    }

    private static void produceWithHeader(String servers, String codec) {
        Map<String, Object> settings = Map.of("bootstrap.servers", servers, "compression.type", codec);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            var record = new ProducerRecord<String, String>(TOPIC, codec);
            record.headers().add("trace", new byte[] {1});
            producer.send(record);
        }
    }

    private static List<String> consume(String servers, int count) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50);
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(TOPIC, 0)));
            Patience.waitFor(count + " records").pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.size() >= count;
            });
        }
        return values;
    }
}
