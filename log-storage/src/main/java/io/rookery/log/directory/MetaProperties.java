package io.rookery.log.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.runtime.Disk;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Properties;

/** The file that says whose directory this is. Kafka's older releases wrote no cluster id. */
public record MetaProperties(Path file, OptionalInt brokerId, Optional<String> clusterId, String text) {
    static final String NAME = "meta.properties";

    public static MetaProperties read(Disk disk, Path directory) throws IOException {
        Path file = directory.resolve(NAME);
        String text = disk.readAll(file).map(CheckpointText::text).orElse("");
        try {
            var properties = new Properties();
            properties.load(new StringReader(text));
            int version = value(properties, "version").map(Integer::parseInt).orElse(0);
            if (version != 0) {
                throw new StartupException(
                        "%s has version %d, so the directory belongs to a KRaft cluster, which Rookery cannot take over. Point log.dirs at another directory."
                                .formatted(file, version));
            }
            OptionalInt brokerId = value(properties, "broker.id").stream()
                    .mapToInt(Integer::parseInt)
                    .filter(id -> id >= 0)
                    .findAny();
            return new MetaProperties(file, brokerId, value(properties, "cluster.id"), text);
        } catch (IllegalArgumentException damage) {
            throw new StartupException(
                    "%s is damaged (%s). Correct it, or delete it if the directory is this broker's."
                            .formatted(file, damage.getMessage()),
                    damage);
        }
    }

    public void requireBroker(int expected) {
        if (brokerId.orElse(expected) != expected) {
            throw new StartupException(
                    "Log directory %s belongs to broker %d, not to broker %d. Correct broker.id, or point log.dirs at another directory."
                            .formatted(file.getParent(), brokerId.getAsInt(), expected));
        }
    }

    public void requireCluster(String expected) {
        if (!clusterId.orElse(expected).equals(expected)) {
            throw new StartupException(
                    "Log directory %s belongs to cluster %s, not to cluster %s. Correct zookeeper.connect, or point log.dirs at another directory."
                            .formatted(file.getParent(), clusterId.get(), expected));
        }
    }

    /** Adds what is missing, and keeps the rest. */
    public void complete(Disk disk, int broker, String cluster) throws IOException {
        if (brokerId.isPresent() && clusterId.isPresent()) {
            return;
        }
        String content = (text.isEmpty() ? "version=0" : text) + "\n"
                + (brokerId.isEmpty() ? "broker.id=" + broker + "\n" : "")
                + (clusterId.isEmpty() ? "cluster.id=" + cluster + "\n" : "");
        disk.replace(file, content.getBytes(UTF_8));
        disk.syncDirectory(requireNonNull(file.getParent()));
    }

    private static Optional<String> value(Properties properties, String key) {
        return Optional.ofNullable(properties.getProperty(key)).map(String::strip);
    }
}
