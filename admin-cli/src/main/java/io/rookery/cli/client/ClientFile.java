package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.TextFile;
import io.rookery.cli.console.Words;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** A file of Kafka's client properties. */
final class ClientFile {
    private ClientFile() {}

    static Map<String, String> read(Path file, Consumer<String> warnings) {
        var properties = new Properties();
        try {
            properties.load(new StringReader(TextFile.read(file, "the client properties")));
        } catch (IOException | IllegalArgumentException e) {
            throw new CommandException(
                    "Cannot read the client properties in %s: a backslash in it begins a broken escape. Double each backslash in a path."
                            .formatted(file),
                    e);
        }
        Map<String, String> values = new TreeMap<>();
        properties
                .stringPropertyNames()
                .forEach(name -> values.put(name, properties.getProperty(name).strip()));
        // These are passed on all the same, as a plug-in may read them.
        List<String> unknown =
                values.keySet().stream().filter(name -> !isKnown(name)).toList();
        if (!unknown.isEmpty()) {
            warnings.accept(
                    "%s has properties that Kafka's client does not know: %s.".formatted(file, Words.some(unknown)));
        }
        return values;
    }

    private static boolean isKnown(String name) {
        return AdminClientConfig.configNames().contains(name)
                || ProducerConfig.configNames().contains(name)
                || ConsumerConfig.configNames().contains(name);
    }
}
