package io.rookery.example.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.rookery.testkit.BootstrapServers;
import io.rookery.testkit.RookeryExtension;
import java.io.IOException;
import java.nio.charset.MalformedInputException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.KafkaHeaders;

/** The tests share one cluster and one application, and tell their records apart by the file's name. */
@ExtendWith(RookeryExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ImporterTest {
    private static final String FIRST_RETRY = "imports-retry-0";
    private static final String SECOND_RETRY = "imports-retry-1";
    private static final String DEAD_LETTERS = "imports-dlt";

    private String servers;
    private Path inbox;
    private ConfigurableApplicationContext application;

    @Autowired
    private KafkaTemplate<String, String> template;

    @Autowired
    private KafkaListenerEndpointRegistry listeners;

    @BeforeAll
    void start(@BootstrapServers String servers, @TempDir Path inbox) {
        this.servers = servers;
        this.inbox = inbox;
        application = SpringApplication.run(
                ImporterApplication.class,
                "--spring.kafka.bootstrap-servers=" + servers,
                "--importer.inbox=" + inbox,
                "--importer.first-retry-ms=100",
                "--logging.level.io.rookery.testkit.shaded=WARN");
        application.getAutowireCapableBeanFactory().autowireBean(this);
    }

    @AfterAll
    void stop() {
        application.close();
    }

    @Test
    void onlyACommittedRequestIsImported() throws IOException {
        Files.writeString(inbox.resolve("withdrawn.txt"), "never\n");
        Files.writeString(inbox.resolve("birds.txt"), "rook\nraven\n");

        assertThatIllegalStateException()
                .isThrownBy(() -> template.executeInTransaction(transaction -> {
                    transaction
                            .send(Importer.REQUESTS, "withdrawn.txt", "withdrawn.txt")
                            .join();
                    throw new IllegalStateException("Withdrawn");
                }))
                .withMessage("Withdrawn");
        request("birds.txt");

        assertThat(awaitLines("birds.txt", 2)).containsExactly("rook", "raven");
        assertThat(read(Importer.LINES, "withdrawn.txt", 0)).isEmpty();
    }

    @Test
    void aLateFileIsImportedFromARetryTopic() throws IOException {
        var retrier = listeners.getListenerContainer("importer-retry-0");
        retrier.stop();
        request("late.txt");
        assertThat(read(FIRST_RETRY, "late.txt", 1)).hasSize(1);

        Files.writeString(inbox.resolve("late.txt"), "jackdaw\n");
        retrier.start();

        assertThat(awaitLines("late.txt", 1)).containsExactly("jackdaw");
        assertThat(read(SECOND_RETRY, "late.txt", 0)).isEmpty();
    }

    @Test
    void aFileThatNeverComesPassesEachRetryTopicAndBecomesADeadLetter() {
        request("missing.txt");

        assertThat(awaitDeadLetter("missing.txt")).isEqualTo(NoSuchFileException.class.getName());
        assertThat(read(FIRST_RETRY, "missing.txt", 1)).hasSize(1);
        assertThat(read(SECOND_RETRY, "missing.txt", 1)).hasSize(1);
    }

    @Test
    void aFileThatIsNotTextIsADeadLetterAtOnce() throws IOException {
        Files.write(inbox.resolve("photo.jpg"), new byte[] {'a', '\n', (byte) 0xff});

        request("photo.jpg");

        assertThat(awaitDeadLetter("photo.jpg")).isEqualTo(MalformedInputException.class.getName());
        assertThat(read(FIRST_RETRY, "photo.jpg", 0)).isEmpty();
        assertThat(read(Importer.LINES, "photo.jpg", 0)).isEmpty();
    }

    @Test
    void aFileOutsideTheInboxIsRefused(@TempDir Path elsewhere) throws IOException {
        String name = inbox.relativize(Files.createFile(elsewhere.resolve("other.txt")))
                .toString();

        request(name);

        assertThat(awaitDeadLetter(name)).isEqualTo(IllegalArgumentException.class.getName());
    }

    private void request(String name) {
        template.executeInTransaction(transaction -> transaction.send(Importer.REQUESTS, name, name));
    }

    private List<String> awaitLines(String name, int count) {
        return read(Importer.LINES, name, count).stream()
                .map(ConsumerRecord::value)
                .toList();
    }

    /** Returns the class of its cause. */
    private String awaitDeadLetter(String name) {
        var letters = read(DEAD_LETTERS, name, 1);
        assertThat(letters).hasSize(1);
        return new String(
                letters.get(0)
                        .headers()
                        .lastHeader(KafkaHeaders.EXCEPTION_CAUSE_FQCN)
                        .value(),
                UTF_8);
    }

    /** All of a topic's committed records with this key, once there are at least so many. */
    private List<ConsumerRecord<String, String>> read(String topic, String key, int atLeast) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", servers,
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest",
                "fetch.max.wait.ms", "20");
        List<ConsumerRecord<String, String>> found = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            var partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            var ends = consumer.endOffsets(partitions);
            await(atLeast + " records of " + key + " in " + topic)
                    .atMost(Duration.ofSeconds(90))
                    .pollInSameThread()
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(50)).forEach(record -> {
                            if (key.equals(record.key())) {
                                found.add(record);
                            }
                        });
                        return found.size() >= atLeast
                                && partitions.stream()
                                        .allMatch(partition -> consumer.position(partition) >= ends.get(partition));
                    });
        }
        return found;
    }
}
