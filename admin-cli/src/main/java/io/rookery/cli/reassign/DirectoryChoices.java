package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeReplicaLogDirsResult.ReplicaLogDirInfo;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.errors.ReplicaNotAvailableException;

/** The log directories that a plan names for replicas. */
record DirectoryChoices(AdminConnection connection, Map<TopicPartitionReplica, String> wanted) {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** One directory that its broker lacks refuses all. A broker that is down keeps its replicas where they are. */
    static DirectoryChoices check(AdminConnection connection, List<TargetReplicas> targets, Set<Integer> running) {
        Set<Integer> brokers = targets.stream()
                .flatMap(target -> target.directories().keySet().stream())
                .filter(running::contains)
                .collect(Collectors.toSet());
        Map<Integer, Map<String, LogDirDescription>> described = connection.await(
                connection.admin().describeLogDirs(brokers).allDescriptions(), "list the log directories");
        Map<TopicPartitionReplica, String> wanted = new HashMap<>();
        for (TargetReplicas target : targets) {
            described.forEach((broker, directories) -> {
                String directory = target.directories().get(broker);
                if (directory != null) {
                    requireUsable(target, broker, directory, directories);
                    wanted.put(
                            new TopicPartitionReplica(
                                    target.partition().topic(),
                                    target.partition().partition(),
                                    broker),
                            directory);
                }
            });
        }
        return new DirectoryChoices(connection, wanted);
    }

    /**
     * Before the reassignments start: a broker that lacks the replica refuses, but then creates it in that directory.
     */
    void apply() {
        connection
                .admin()
                .alterReplicaLogDirs(wanted)
                .values()
                .forEach((replica, answer) -> connection.awaitUnless(
                        ReplicaNotAvailableException.class, answer, "choose the directory of " + replica));
    }

    /**
     * After the reassignments. It asks once more, since a broker that has restarted meanwhile has forgotten the choice.
     */
    void complete() {
        apply();
        Map<TopicPartitionReplica, ReplicaLogDirInfo> places = describe();
        while (places.values().stream().anyMatch(place -> place.getFutureReplicaLogDir() != null)) {
            LockSupport.parkNanos(POLL_NANOS);
            places = describe();
        }
        Set<String> astray = new TreeSet<>();
        places.forEach((replica, place) -> {
            if (place.getCurrentReplicaLogDir() != null
                    && !place.getCurrentReplicaLogDir().equals(wanted.get(replica))) {
                astray.add("%s-%d on broker %d".formatted(replica.topic(), replica.partition(), replica.brokerId()));
            }
        });
        if (!astray.isEmpty()) {
            throw new CommandException("The directory in the plan was not reached by %s. That broker's log says why."
                    .formatted(Words.some(astray)));
        }
    }

    private Map<TopicPartitionReplica, ReplicaLogDirInfo> describe() {
        return connection.await(
                connection.admin().describeReplicaLogDirs(wanted.keySet()).all(), "find the replicas' directories");
    }

    private static void requireUsable(
            TargetReplicas target, int broker, String directory, Map<String, LogDirDescription> all) {
        Set<String> usable = all.entrySet().stream()
                .filter(entry -> entry.getValue().error() == null)
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
        if (!usable.contains(directory)) {
            throw TargetReplicas.refusal(
                    target.place(),
                    "Broker %d has no working log directory '%s'. Name \"any\", or one of these: %s."
                            .formatted(broker, directory, Words.some(usable)));
        }
    }
}
