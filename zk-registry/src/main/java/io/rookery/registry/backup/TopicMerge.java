package io.rookery.registry.backup;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.MetadataPosition;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of a {@link RestoreMerge} that adds topics, partitions and replicas. It takes no replica away. */
record TopicMerge(Registry registry, MetadataCopy own, ClusterId.RestoreRecord restore) {
    private static final Logger LOG = LoggerFactory.getLogger(TopicMerge.class);

    CompletionStage<Void> run(int brokerId, Set<TopicPartition> logs) {
        if (own.cluster().generation() < restore.source().generation()) {
            return completedFuture(null);
        }
        var writer = BatchWriter.unfenced(registry);
        var changed = new AtomicBoolean();
        // One topic at a time, as each write moves the version of the controller's epoch.
        CompletionStage<Void> merged = completedFuture(null);
        for (Map.Entry<String, TopicLayout> topic : own.topics().entrySet()) {
            boolean hasLog = topic.getValue().partitions().entrySet().stream()
                    .anyMatch(partition -> partition.getValue().replicas().contains(brokerId)
                            && logs.contains(new TopicPartition(topic.getKey(), partition.getKey())));
            merged = merged.thenCompose(earlier -> writer.converge(
                    List.of(topic.getKey()),
                    name -> plan(name, topic.getValue(), hasLog).thenApply(operations -> {
                        changed.compareAndSet(false, !operations.isEmpty());
                        return operations;
                    })));
        }
        // A controller reads assignments only when it is elected.
        return merged.thenCompose(
                done -> changed.get() ? writer.deleteExisting(List.of(ZnodePaths.CONTROLLER)) : completedFuture(null));
    }

    private CompletionStage<List<ZnodeOperation>> plan(String topic, TopicLayout copied, boolean hasLog) {
        return new ZnodeScan(registry)
                .nodes(List.of(ZnodePaths.topic(topic), ZnodePaths.partitions(topic)))
                .thenCompose(found -> {
                    Optional<Znode> node = Optional.ofNullable(found.get(ZnodePaths.topic(topic)));
                    TopicLayout stored =
                            node.map(TopicLayout::of).orElse(new TopicLayout(copied.id(), new TreeMap<>()));
                    // A deletion waits for every replica, so a topic that has a log here has not been deleted.
                    boolean newer = node.isEmpty()
                            ? hasLog
                            : Optional.ofNullable(found.get(ZnodePaths.partitions(topic)))
                                    .flatMap(MetadataPosition::of)
                                    .filter(own.assignedAt(topic)::isAfter)
                                    .isPresent();
                    return newer ? planWrite(topic, node, stored, copied) : completedFuture(List.of());
                });
    }

    // One write, so that no controller meets a partition without its state, and takes it for a new one.
    private CompletionStage<List<ZnodeOperation>> planWrite(
            String topic, Optional<Znode> node, TopicLayout stored, TopicLayout copied) {
        String config = ZnodePaths.topicConfig(topic);
        List<String> tops = List.of(ZnodePaths.partitions(topic), config, ZnodePaths.CONTROLLER_EPOCH);
        return new ZnodeScan(registry).trees(tops, path -> true, path -> true).thenApply(found -> {
            Predicate<Integer> hasHadLeader = index -> {
                Znode state = found.get(ZnodePaths.partitionState(new TopicPartition(topic, index)));
                return state != null && !RestoredStates.isAwaitingElection(state);
            };
            // Another id means that the restored topic has been deleted since, and created again.
            boolean whole = node.isEmpty() || !stored.id().equals(copied.id());
            TopicLayout base = whole ? new TopicLayout(copied.id(), new TreeMap<>()) : stored;
            NavigableMap<Integer, ReplicaAssignment> changes = changes(base, copied);
            changes.keySet().removeIf(hasHadLeader);
            if (changes.isEmpty()
                    || (whole && stored.partitions().keySet().stream().anyMatch(hasHadLeader))) {
                return List.of();
            }
            Znode epoch = requireNonNull(found.get(ZnodePaths.CONTROLLER_EPOCH));
            var states = new RestoredStates(restore.leaderEpoch(), ClusterStore.controllerEpoch(epoch));
            Map<String, String> texts = new LinkedHashMap<>();
            // The new version fences the controller, which would elect from the replicas that it knows.
            texts.put(epoch.path(), epoch.text());
            own.node(config)
                    .filter(settings -> !found.containsKey(config))
                    .ifPresent(settings -> texts.put(config, settings.text()));
            texts.put(
                    ZnodePaths.topic(topic),
                    base.with(new TopicLayout(base.id(), changes)).toJson());
            texts.put(ZnodePaths.partitions(topic), own.assignedAt(topic).toJson());
            changes.forEach(
                    (index, assignment) -> texts.putAll(states.nodes(new TopicPartition(topic, index), assignment)));
            node.ifPresent(present -> found.put(present.path(), present));
            List<ZnodeOperation> operations = new ArrayList<>();
            found.descendingKeySet().stream()
                    .filter(path -> whole && !texts.containsKey(path) && !path.equals(config))
                    .forEach(path -> operations.add(ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION)));
            texts.forEach((path, text) ->
                    operations.add(ZnodeOperation.put(path, text, Optional.ofNullable(found.get(path)))));
            return withinLimit(topic, operations);
        });
    }

    private static NavigableMap<Integer, ReplicaAssignment> changes(TopicLayout stored, TopicLayout copied) {
        NavigableMap<Integer, ReplicaAssignment> changes = new TreeMap<>();
        copied.partitions().forEach((index, newer) -> {
            ReplicaAssignment older = stored.partitions().get(index);
            if (older == null) {
                changes.put(index, newer);
            } else if (!older.replicas().containsAll(newer.replicas())) {
                changes.put(index, reassignment(older, newer));
            }
        });
        return changes;
    }

    /** The records may be on the replicas of either, so all of them stay until the newer ones are in sync. */
    private static ReplicaAssignment reassignment(ReplicaAssignment older, ReplicaAssignment newer) {
        List<Integer> all = Stream.concat(newer.replicas().stream(), older.replicas().stream())
                .distinct()
                .toList();
        return new ReplicaAssignment(
                all,
                List.of(),
                all.stream().filter(broker -> !newer.target().contains(broker)).toList());
    }

    private static List<ZnodeOperation> withinLimit(String topic, List<ZnodeOperation> operations) {
        if (ZnodeOperation.sizeInBytes(operations) <= Registry.MAX_WRITE_BYTES) {
            return operations;
        }
        LOG.warn(
                "The restored copy lacked more partitions of topic {} than one write can add. Their logs will be set aside.",
                topic);
        return List.of();
    }
}
