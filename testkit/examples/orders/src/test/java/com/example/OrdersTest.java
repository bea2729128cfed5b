package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.rookery.testkit.BootstrapServers;
import io.rookery.testkit.RookeryCluster;
import io.rookery.testkit.RookeryExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class OrdersTest {
    @RegisterExtension
    static final RookeryExtension ROOKERY = new RookeryExtension(RookeryCluster.builder()
            .brokers(3)
            .topic("orders", 1)
            .topic("gzip", 1, Map.of("compression.type", "zstd"))
            .topic("zstd", 1, Map.of("compression.type", "lz4"))
            .topic("lz4", 1, Map.of("compression.type", "snappy"))
            .topic("snappy", 1, Map.of("compression.type", "gzip")));

    @Test
    void anOrderOutlivesItsLeader(RookeryCluster cluster) throws Exception {
        try (var producer = producer(cluster.bootstrapServers(), "none")) {
            producer.send(new ProducerRecord<>("orders", "tea")).get();
            int leader = producer.partitionsFor("orders").get(0).leader().id();

            cluster.killBroker(leader);
            producer.send(new ProducerRecord<>("orders", "cake")).get();
            cluster.restartBroker(leader);
        }

        assertEquals(List.of("tea", "cake"), consume(cluster.bootstrapServers(), "orders", 2));
    }

    /** Each topic is named after the producer's codec and stores another, so the broker reads and writes them all. */
    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd", "lz4", "snappy"})
    void everyCodecWorks(String codec, @BootstrapServers String servers) throws Exception {
        try (var producer = producer(servers, codec)) {
            producer.send(new ProducerRecord<>(codec, "tea")).get();
        }

        assertEquals(List.of("tea"), consume(servers, codec, 1));
    }

    private static KafkaProducer<String, String> producer(String servers, String codec) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "enable.idempotence", true, "compression.type", codec);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private static List<String> consume(String servers, String topic, int count) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "group.id", topic, "auto.offset.reset", "earliest");
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (values.size() < count) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
            }
        }
        return values;
    }
}
