package io.rookery.registry.topics;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The state nodes of partitions, many at a time. */
public final class PartitionStateStore {
    /** A state as it was read. A broker whose epoch is above the zxid has registered since it was written. */
    public record Stored(PartitionState state, long modifiedZxid) {}

    /** A state that replaces the one with the partition epoch before it; at epoch 0, the first. */
    public record Change(TopicPartition partition, PartitionState state) {
        private boolean isFirst() {
            return state.partitionEpoch() == 0;
        }
    }

    private static final int NODE_BYTES = 4096;

    private final Registry registry;
    private final BatchWriter controller;

    public PartitionStateStore(Registry registry, BatchWriter controller) {
        this.registry = registry;
        this.controller = controller;
    }

    /** In the order given; empty for a partition that has never had a leader. */
    public CompletionStage<List<Optional<Stored>>> read(List<TopicPartition> partitions) {
        return registry.readAll(
                        partitions.stream().map(ZnodePaths::partitionState).toList(), NODE_BYTES)
                .thenApply(nodes -> nodes.stream()
                        .map(node -> node.map(found -> new Stored(PartitionState.of(found), found.modifiedZxid())))
                        .toList());
    }

    /** In the order given, whether each partition has the node that holds its state. A controller creates that with the first state. */
    public CompletionStage<List<Boolean>> haveNodes(List<TopicPartition> partitions) {
        return registry.readAll(partitions.stream().map(ZnodePaths::partition).toList(), NODE_BYTES)
                .thenApply(nodes -> nodes.stream().map(Optional::isPresent).toList());
    }

    /** Tells for each change whether it is known to be applied. Read the others again: they may have been. */
    public CompletionStage<List<Boolean>> write(List<Change> changes) {
        List<String> parents = changes.stream()
                .filter(Change::isFirst)
                .map(change -> change.partition().topic())
                .distinct()
                .map(ZnodePaths::partitions)
                .toList();
        return controller
                .createMissing(parents, "")
                .thenCompose(done -> existingChildren(parents))
                .thenCompose(existing -> controller.write(changes.stream()
                        .map(change -> operations(change, existing))
                        .toList()));
    }

    // A Kafka controller creates a partition's node and its state in two steps, and can die between them.
    private CompletionStage<Set<String>> existingChildren(List<String> parents) {
        return Stages.all(parents.stream()
                        .map(parent -> registry.children(parent)
                                .thenApply(names -> names.stream().map(name -> parent + "/" + name)))
                        .toList())
                .thenApply(paths -> paths.stream().flatMap(Function.identity()).collect(Collectors.toSet()));
    }

    private static List<ZnodeOperation> operations(Change change, Set<String> existing) {
        String path = ZnodePaths.partitionState(change.partition());
        String json = change.state().toJson();
        if (!change.isFirst()) {
            return List.of(ZnodeOperation.set(path, json, change.state().partitionEpoch() - 1));
        }
        String parent = ZnodePaths.partition(change.partition());
        return existing.contains(parent)
                ? List.of(ZnodeOperation.create(path, json))
                : List.of(ZnodeOperation.create(parent, ""), ZnodeOperation.create(path, json));
    }
}
