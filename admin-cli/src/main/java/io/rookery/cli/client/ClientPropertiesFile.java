package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.TextFile;
import io.rookery.cli.console.Words;
import io.rookery.runtime.SecretPlaceholders;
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
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A file of Kafka's client properties. */
final class ClientPropertiesFile {
    private ClientPropertiesFile() {}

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
        Map<String, Object> resolved = resolve(file, values);
        refusePlaceholders(file, resolved);
        OAuthProperties.renameHandler(values);
        OAuthProperties.allowIssuer(resolved);
        // These are passed on all the same, as a plug-in may read them.
        List<String> unknown =
                values.keySet().stream().filter(name -> !isKnown(name)).toList();
        if (!unknown.isEmpty()) {
            warnings.accept(
                    "%s has properties that Kafka's client does not know: %s.".formatted(file, Words.some(unknown)));
        }
        return values;
    }

    /** The client replaces a placeholder only if the file names a provider, and that has the value. */
    private static Map<String, Object> resolve(Path file, Map<String, String> values) {
        try {
            return new AbstractConfig(new ConfigDef(), values, false).originals();
        } catch (KafkaException unusable) {
            throw new CommandException(
                    "Cannot use config.providers in %s: %s".formatted(file, unusable.getMessage()), unusable);
        }
    }

    private static void refusePlaceholders(Path file, Map<String, Object> resolved) {
        AdminClientConfig.configDef().configKeys().values().stream()
                .filter(key -> key.type == ConfigDef.Type.PASSWORD)
                .flatMap(key ->
                        SecretPlaceholders.objection(key.name + " in " + file, String.valueOf(resolved.get(key.name)))
                                .stream())
                .findFirst()
                .ifPresent(objection -> {
                    throw new CommandException(objection);
                });
    }

    private static boolean isKnown(String name) {
        return AdminClientConfig.configNames().contains(name)
                || ProducerConfig.configNames().contains(name)
                || ConsumerConfig.configNames().contains(name);
    }
}
