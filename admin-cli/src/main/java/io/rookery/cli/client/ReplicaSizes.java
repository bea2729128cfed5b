package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.healing.plan.DiskSpace;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** The bytes of each replica, and the disks, by broker. A broker that did not answer soon is missing. */
public record ReplicaSizes(Map<Integer, Map<TopicPartition, Long>> byBroker, Map<Integer, DiskSpace> disks) {
    public static ReplicaSizes read(AdminConnection connection, Collection<Integer> brokers) {
        return read(connection, brokers, new DescribeLogDirsOptions().timeoutMs(AdminConnection.BRIEFLY_MILLIS));
    }

    /** Waits as long as for any answer, and fails rather than leave a broker out. */
    public static ReplicaSizes readAll(AdminConnection connection, Collection<Integer> brokers) {
        ReplicaSizes sizes = read(connection, brokers, new DescribeLogDirsOptions());
        for (int broker : brokers) {
            if (!sizes.byBroker.containsKey(broker)) {
                throw new CommandException(
                        "Broker %d does not answer. Check that it runs, and that this machine can reach its advertised.listeners."
                                .formatted(broker));
            }
        }
        return sizes;
    }

    public Optional<Long> of(TopicPartition partition, int broker) {
        return Optional.ofNullable(byBroker.getOrDefault(broker, Map.of()).get(partition));
    }

    public Optional<Long> largest(TopicPartition partition, List<Integer> brokers) {
        return brokers.stream()
                .flatMap(broker -> of(partition, broker).stream())
                .max(Long::compare);
    }

    public Optional<Long> total(int broker) {
        return Optional.ofNullable(byBroker.get(broker))
                .map(replicas ->
                        replicas.values().stream().mapToLong(Long::longValue).sum());
    }

    private static ReplicaSizes read(
            AdminConnection connection, Collection<Integer> brokers, DescribeLogDirsOptions options) {
        Map<Integer, Map<TopicPartition, Long>> byBroker = new HashMap<>();
        Map<Integer, DiskSpace> disks = new HashMap<>();
        connection
                .admin()
                .describeLogDirs(brokers, options)
                .descriptions()
                .forEach((broker, answer) -> connection
                        .awaitUnless(RetriableException.class, answer, "read the sizes on broker " + broker)
                        .ifPresent(directories -> {
                            byBroker.put(broker, replicasIn(directories.values()));
                            diskOf(directories.values()).ifPresent(disk -> disks.put(broker, disk));
                        }));
        return new ReplicaSizes(byBroker, disks);
    }

    /** Kafka tells the size of a disk from release 3.3 on. */
    private static Optional<DiskSpace> diskOf(Collection<LogDirDescription> directories) {
        return DiskSpace.ofDirectories(directories.stream()
                .filter(directory -> directory.error() == null)
                .map(directory -> new DiskSpace(
                        directory.totalBytes().orElse(-1),
                        directory.usableBytes().orElse(-1)))
                .toList());
    }

    private static Map<TopicPartition, Long> replicasIn(Collection<LogDirDescription> directories) {
        Map<TopicPartition, Long> sizes = new HashMap<>();
        // A replica on its way between two directories is in both.
        directories.forEach(directory -> directory
                .replicaInfos()
                .forEach((partition, replica) -> sizes.merge(partition, replica.size(), Math::max)));
        return sizes;
    }
}
