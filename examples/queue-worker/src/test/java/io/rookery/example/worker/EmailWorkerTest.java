package io.rookery.example.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rookery.testkit.BootstrapServers;
import io.rookery.testkit.RookeryCluster;
import io.rookery.testkit.RookeryExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class EmailWorkerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @RegisterExtension
    static final RookeryExtension ROOKERY = new RookeryExtension(RookeryCluster.builder()
            .queue("emails", 1, Map.of("share.delivery.count.limit", "2", "rookery.share.retry.backoff.ms", "100")));

    @Test
    void goodJobsAreDoneAndTheOthersBecomeDeadLetters(@BootstrapServers String servers, @TempDir Path outbox)
            throws Exception {
        // A folder of that name makes every attempt to write the file fail.
        Files.createDirectory(outbox.resolve("full@example.com"));
        Map<String, Object> settings = Map.of("bootstrap.servers", servers);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (String address : List.of("full@example.com", "nonsense", "sales@example.com")) {
                producer.send(new ProducerRecord<>("emails", address)).get();
            }
        }

        ExecutorService threads = Executors.newSingleThreadExecutor();
        threads.execute(new EmailWorker(servers, outbox));
        try {
            assertThat(deadLetters(servers, 2)).containsExactly("nonsense after 1", "full@example.com after 2");
            assertThat(outbox.resolve("sales@example.com")).hasContent("Welcome!");
        } finally {
            threads.shutdownNow();
            assertThat(threads.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
        }
    }

    private static List<String> deadLetters(String servers, int count) {
        Map<String, Object> settings = Map.of("bootstrap.servers", servers, "auto.offset.reset", "earliest");
        List<String> letters = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition("dlq.emails", 0)));
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                for (var letter : consumer.poll(Duration.ofMillis(100))) {
                    byte[] attempts = letter.headers()
                            .lastHeader("__dlq.errors.delivery.count")
                            .value();
                    letters.add(letter.value() + " after " + new StringDeserializer().deserialize("", attempts));
                }
                return letters.size() >= count;
            });
        }
        return letters;
    }
}
