package io.rookery.example.importer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/** Takes names of files in the inbox. A file's lines and the offset of its request are one transaction. */
@Component
class Importer {
    static final String REQUESTS = "imports";
    static final String LINES = "lines";

    private static final Logger LOG = LoggerFactory.getLogger(Importer.class);

    private final KafkaTemplate<String, String> template;
    private final Path inbox;

    Importer(KafkaTemplate<String, String> template, @Value("${importer.inbox}") String inbox) {
        this.template = template;
        this.inbox = Path.of(inbox).toAbsolutePath().normalize();
    }

    /** A missing file may be on its way, so it is tried again. Any other failure is a dead letter at once. */
    @RetryableTopic(
            attempts = "3",
            backOff = @BackOff(delayString = "${importer.first-retry-ms}", multiplier = 2),
            include = NoSuchFileException.class,
            traversingCauses = "true",
            topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE)
    @KafkaListener(id = "importer", topics = REQUESTS)
    void importFile(String name) throws IOException {
        Path file = inbox.resolve(name).normalize();
        if (!file.startsWith(inbox)) {
            throw new IllegalArgumentException("The file is outside the inbox. Move it to " + inbox + ".");
        }
        // Read it all first: after a failure Spring still commits, to move the request to its next topic.
        List<String> lines = Files.readAllLines(file);
        lines.forEach(line -> template.send(LINES, name, line));
    }

    @DltHandler
    void giveUp(String name, @Header(KafkaHeaders.EXCEPTION_CAUSE_FQCN) String cause) {
        LOG.warn("Gave up on the file '{}': {}", name, cause);
    }
}
