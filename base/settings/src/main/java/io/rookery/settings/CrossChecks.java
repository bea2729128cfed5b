package io.rookery.settings;

import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules that tie a broker's settings to each other, apart from those for its listeners. */
final class CrossChecks {
    private CrossChecks() {}

    static void check(Map<String, String> given, ResolvedSettings values) {
        Stream.of(
                        zooKeeper(values),
                        brokerId(given, values),
                        directories(values),
                        ConnectionSettings.objection(values),
                        values.requireAtMost(
                                ReplicationSettings.FETCH_WAIT_MAX_MS, ReplicationSettings.SOCKET_TIMEOUT_MS),
                        values.requireAtMost(
                                ReplicationSettings.FETCH_WAIT_MAX_MS, ReplicationSettings.LAG_TIME_MAX_MS),
                        values.requireAtMost(
                                RetentionSettings.MIN_COMPACTION_LAG_MS, RetentionSettings.MAX_COMPACTION_LAG_MS),
                        values.requireAtMost(
                                GroupSettings.MIN_SESSION_TIMEOUT_MS, GroupSettings.MAX_SESSION_TIMEOUT_MS),
                        GroupBounds.ofDefaults(values).findFirst())
                .flatMap(Optional::stream)
                .findFirst()
                .ifPresent(objection -> {
                    throw new StartupException(objection);
                });
    }

    private static Optional<String> zooKeeper(ResolvedSettings values) {
        return values.get(ZooKeeperSettings.CONNECT).isPresent()
                ? Optional.empty()
                : Optional.of("zookeeper.connect is not set. Set it to ZooKeeper's address, such as localhost:2181.");
    }

    private static Optional<String> brokerId(Map<String, String> given, ResolvedSettings values) {
        int id = values.get(ClusterSettings.BROKER_ID);
        String nodeId = given.get("node.id");
        if (nodeId != null && Integer.parseInt(nodeId) != id) {
            return Optional.of("broker.id is %d and node.id is %s, but they are one setting. Remove node.id."
                    .formatted(id, nodeId));
        }
        if (values.get(ClusterSettings.GENERATE_BROKER_ID)) {
            return values.requireAtMost(ClusterSettings.BROKER_ID, ClusterSettings.RESERVED_BROKER_MAX_ID);
        }
        return id >= 0
                ? Optional.empty()
                : Optional.of("broker.id is -1, but it must be at least 0 while broker.id.generation.enable is false.");
    }

    private static Optional<String> directories(ResolvedSettings values) {
        List<Path> directories = BrokerSettings.absolute(values.get(StorageSettings.LOG_DIRECTORIES));
        return directories.stream()
                .filter(directory -> Collections.frequency(directories, directory) > 1)
                .findFirst()
                .map(directory -> "log.dirs names " + directory + " twice. Name each directory once.");
    }
}
