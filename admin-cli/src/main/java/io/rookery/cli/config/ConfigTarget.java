package io.rookery.cli.config;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import java.util.Set;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whose settings a verb is about. Exactly one of the options is given. */
final class ConfigTarget {
    @Option(names = "--topic", paramLabel = "NAME", description = "A topic's settings.")
    @Nullable
    String topic;

    @Option(names = "--group", paramLabel = "NAME", description = "A group's settings. The group need not exist.")
    @Nullable
    String group;

    @Option(names = "--broker", paramLabel = "ID", description = "One broker's settings.")
    @Nullable
    Integer broker;

    @Option(names = "--cluster", description = "The defaults for all brokers.")
    boolean cluster;

    @Option(names = "--loggers", paramLabel = "ID", description = "One broker's log levels, which last until it stops.")
    @Nullable
    Integer loggers;

    ConfigResource resolve(AdminConnection connection) {
        if (topic != null) {
            return ConfigCalls.topic(topic);
        }
        if (group != null) {
            return new ConfigResource(ConfigResource.Type.GROUP, group);
        }
        if (broker != null) {
            return new ConfigResource(ConfigResource.Type.BROKER, running(connection, broker));
        }
        if (loggers != null) {
            return new ConfigResource(ConfigResource.Type.BROKER_LOGGER, running(connection, loggers));
        }
        return new ConfigResource(ConfigResource.Type.BROKER, "");
    }

    /** The client would wait for any other broker to appear. */
    private static String running(AdminConnection connection, int id) {
        Set<Integer> running = connection.brokers().keySet();
        if (!running.contains(id)) {
            throw new CommandException("Broker %d is not running. These are: %s.".formatted(id, Words.some(running)));
        }
        return String.valueOf(id);
    }
}
