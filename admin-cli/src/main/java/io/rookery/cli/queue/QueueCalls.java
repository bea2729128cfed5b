package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;

/** The calls that the verbs for a queue share. */
record QueueCalls(AdminConnection connection, String name) {
    private static final List<String> KEY_PREFIXES = List.of("share.", "rookery.share.", "errors.deadletterqueue.");
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final int PAUSE_MILLIS = 100;

    ConfigResource resource() {
        return new ConfigResource(ConfigResource.Type.GROUP, name);
    }

    Config settings() {
        return new ConfigCalls(connection).read(resource());
    }

    /** Those that are set for this group, without a consumer group's. */
    SortedMap<String, String> ownSettings() {
        SortedMap<String, String> own = new TreeMap<>();
        settings().entries().stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_GROUP_CONFIG)
                .filter(entry -> KEY_PREFIXES.stream().anyMatch(entry.name()::startsWith))
                .forEach(entry -> own.put(entry.name(), entry.value()));
        return own;
    }

    static Optional<String> valueOf(Config settings, String key) {
        return Optional.ofNullable(settings.get(key)).map(ConfigEntry::value).filter(value -> !value.isBlank());
    }

    void start(Map<TopicPartition, Long> offsets) {
        connection.await(
                connection.admin().alterShareGroupOffsets(name, offsets).all(), "set where queue '" + name + "' reads");
    }

    /** Repeats a step while it fails for a reason that passes, such as a new topic or a change of leader. */
    static <T> T patiently(Supplier<T> step) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                return step.get();
            } catch (CommandException failure) {
                if (!(failure.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
                    throw failure;
                }
                pause(failure);
            }
        }
    }

    private static void pause(CommandException ifInterrupted) {
        try {
            Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw ifInterrupted;
        }
    }
}
