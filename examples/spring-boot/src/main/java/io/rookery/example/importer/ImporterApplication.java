package io.rookery.example.importer;

import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;

/** Runs the {@link Importer}. */
@SpringBootApplication
public class ImporterApplication {
    public static void main(String[] arguments) {
        SpringApplication.run(ImporterApplication.class, arguments);
    }

    /** The listener's own topics come with its retry topics. */
    @Bean
    NewTopic lines() {
        return TopicBuilder.name(Importer.LINES).partitions(3).build();
    }
}
