package io.rookery.registry.topics;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The removals that brokers have yet to act on: a node for each broker and topic id, which only that broker deletes. */
public final class ReplicaRemovalStore {
    /** A removal, and the broker that it is for. */
    public record Order(int broker, ReplicaRemoval removal) {}

    /** A removal as it was read. */
    public record Stored(ReplicaRemoval removal, String path, int version) {}

    private final Registry registry;

    public ReplicaRemovalStore(Registry registry) {
        this.registry = registry;
    }

    public CompletionStage<Void> write(List<Order> orders, BatchWriter controller) {
        return prepare(orders, controller)
                .thenCompose(done -> controller.converge(orders, order -> plan(List.of(order))));
    }

    /** Creates the parents that {@link #plan} needs. */
    public CompletionStage<Void> prepare(List<Order> orders, BatchWriter controller) {
        Stream<String> parents = orders.stream()
                .flatMap(order -> Stream.of(ZnodePaths.ROOKERY, ZnodePaths.REMOVALS, parent(order.broker())));
        return controller.createMissing(parents.distinct().toList(), "");
    }

    /** The operations that add these orders to what is stored. No two may be for the same broker and topic id. */
    public CompletionStage<List<ZnodeOperation>> plan(List<Order> orders) {
        return Stages.all(orders.stream().map(this::plan).toList());
    }

    /** A node that cannot be read proves nothing, and is left out. */
    public CompletionStage<List<Stored>> read(int broker) {
        return registry.children(parent(broker))
                .thenCompose(names -> Stages.all(names.stream()
                        .map(name -> registry.read(parent(broker) + "/" + name))
                        .toList()))
                .thenApply(nodes -> nodes.stream()
                        .flatMap(Optional::stream)
                        .flatMap(node ->
                                parse(node).map(removal -> new Stored(removal, node.path(), node.version())).stream())
                        .toList());
    }

    /** Deletes those that have not changed since they were read. */
    public CompletionStage<?> clear(List<Stored> done) {
        return Stages.all(done.stream()
                .map(stored -> registry.write(List.of(ZnodeOperation.delete(stored.path(), stored.version()))))
                .toList());
    }

    private CompletionStage<ZnodeOperation> plan(Order order) {
        String path = parent(order.broker()) + "/" + order.removal().topicId();
        return registry.read(path)
                .thenApply(node -> ZnodeOperation.put(
                        path,
                        node.flatMap(ReplicaRemovalStore::parse)
                                .map(order.removal()::after)
                                .orElse(order.removal())
                                .toJson(),
                        node));
    }

    private static Optional<ReplicaRemoval> parse(Znode node) {
        try {
            return Optional.of(ReplicaRemoval.of(node));
        } catch (MalformedZnodeException provesNothing) {
            return Optional.empty();
        }
    }

    private static String parent(int broker) {
        return ZnodePaths.REMOVALS + "/" + broker;
    }
}
