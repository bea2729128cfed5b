package io.rookery.registry.topics;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Uuid;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Topics' names, ids and assignments. */
public final class TopicStore {
    /** A new topic, and the first states of its partitions by index. */
    public record StartedTopic(NewTopic topic, Map<Integer, PartitionState> states) {}

    private final Registry registry;

    public TopicStore(Registry registry) {
        this.registry = registry;
    }

    /** The watch is for the next topic that comes or goes. */
    public CompletionStage<List<String>> readNames(@Nullable Runnable watch) {
        return registry.children(ZnodePaths.TOPICS, watch);
    }

    /** Costs the same however many there are. */
    public CompletionStage<Integer> count() {
        return registry.read(ZnodePaths.TOPICS)
                .thenApply(node -> node.map(Znode::childCount).orElse(0));
    }

    public CompletionStage<Optional<TopicLayout>> read(String topic, @Nullable Runnable watch) {
        return registry.read(ZnodePaths.topic(topic), watch).thenApply(node -> node.map(TopicLayout::of));
    }

    /** Empty if there is no such topic; {@link Uuid#ZERO} if it has no id yet. */
    public CompletionStage<Optional<Uuid>> readId(String topic) {
        return read(topic, null).thenApply(layout -> layout.map(TopicLayout::id));
    }

    /** Whether any partition of the topic has had a leader, as far as ZooKeeper shows. */
    public CompletionStage<Boolean> wasStarted(String topic) {
        return registry.children(ZnodePaths.partitions(topic)).thenApply(names -> !names.isEmpty());
    }

    /** Whether the topic exists, and its deletion has not been asked for. */
    public CompletionStage<Boolean> isLive(String topic) {
        return registry.read(ZnodePaths.topicDeletion(topic))
                .thenCombine(
                        registry.read(ZnodePaths.topic(topic)),
                        (deletion, node) -> deletion.isEmpty() && node.isPresent());
    }

    /** Returns the names of the topics that this call created. The others existed. */
    public CompletionStage<Set<String>> create(List<NewTopic> topics, BatchWriter writer) {
        Set<String> created = ConcurrentHashMap.newKeySet();
        topics.forEach(topic -> created.add(topic.name()));
        return writer.converge(
                        topics,
                        topic -> registry.read(ZnodePaths.topicConfig(topic.name()))
                                .thenCombine(readId(topic.name()), (config, id) -> {
                                    // The id tells a rival's topic from this one, written by an attempt whose reply was
                                    // lost.
                                    if (id.isPresent()
                                            && !id.get().equals(topic.layout().id())) {
                                        created.remove(topic.name());
                                    }
                                    return id.isPresent() ? List.of() : topic.operations(config);
                                }))
                .thenApply(done -> created);
    }

    /**
     * Writes each topic together with its partitions' first states, without reading anything. Tells for each whether it is
     * known to be stored. Give the others to {@link #create}, which finds out what is in the way.
     */
    public CompletionStage<List<Boolean>> createStarted(List<StartedTopic> topics, BatchWriter controller) {
        return controller
                .write(topics.stream()
                        .map(each -> each.topic().operationsWith(each.states()))
                        .toList())
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof TooLargeException
                        ? completedFuture(Collections.nCopies(topics.size(), false))
                        : CompletableFuture.failedStage(failure));
    }

    /** Gives each of these topics its id, unless it has one by now. */
    public CompletionStage<Void> assignIds(Map<String, Uuid> ids, BatchWriter controller) {
        return controller.converge(
                List.copyOf(ids.entrySet()),
                entry -> registry.read(ZnodePaths.topic(entry.getKey()))
                        .thenApply(node -> node.map(found -> planId(found, entry.getValue()))
                                .orElse(List.of())));
    }

    /**
     * Replaces the assignments of the partitions given. Others stay, even if somebody has just added them. The orders for
     * a topic are part of its write, so none can exist for a reassignment that did not take place.
     */
    public CompletionStage<Void> assign(
            Map<String, TopicLayout> changes, List<ReplicaRemovalStore.Order> orders, BatchWriter controller) {
        Map<String, List<ReplicaRemovalStore.Order>> byTopic = orders.stream()
                .collect(Collectors.groupingBy(order -> order.removal().topic()));
        var removals = new ReplicaRemovalStore(registry);
        return removals.prepare(orders, controller)
                .thenCompose(done -> merge(
                        changes,
                        (stored, change) -> true,
                        topic -> removals.plan(byTopic.getOrDefault(topic, List.of())),
                        controller))
                .thenAccept(skipped -> {});
    }

    /** Adds the partitions given. Returns the topics that are gone, or in which somebody else was first. */
    public CompletionStage<Set<String>> extend(Map<String, TopicLayout> additions, BatchWriter controller) {
        return merge(
                additions,
                (stored, added) -> stored.partitions()
                        .tailMap(added.partitions().firstKey())
                        .isEmpty(),
                topic -> completedFuture(List.of()),
                controller);
    }

    private CompletionStage<Set<String>> merge(
            Map<String, TopicLayout> changes,
            BiPredicate<TopicLayout, TopicLayout> applies,
            Function<String, CompletionStage<List<ZnodeOperation>>> companions,
            BatchWriter controller) {
        Set<String> skipped = ConcurrentHashMap.newKeySet();
        return controller
                .converge(
                        List.copyOf(changes.keySet()),
                        topic -> registry.read(ZnodePaths.topic(topic))
                                .thenCombine(companions.apply(topic), (node, extra) -> {
                                    TopicLayout change = requireNonNull(changes.get(topic));
                                    Optional<TopicLayout> stored = node.map(TopicLayout::of)
                                            .filter(layout -> layout.id().equals(change.id()));
                                    Optional<TopicLayout> merged = stored.map(layout -> layout.with(change));
                                    if (stored.isPresent() && stored.equals(merged)) {
                                        return List.of();
                                    }
                                    if (stored.isEmpty() || !applies.test(stored.get(), change)) {
                                        skipped.add(topic);
                                        return List.of();
                                    }
                                    return withIfRoom(
                                            ZnodeOperation.put(
                                                    ZnodePaths.topic(topic),
                                                    merged.orElseThrow().toJson(),
                                                    node),
                                            extra);
                                }))
                .thenApply(done -> skipped);
    }

    // A broker that finds no order sets its log aside, which is better than a reassignment that can never end.
    private static List<ZnodeOperation> withIfRoom(ZnodeOperation needed, List<ZnodeOperation> extra) {
        List<ZnodeOperation> all =
                Stream.concat(Stream.of(needed), extra.stream()).toList();
        return ZnodeOperation.sizeInBytes(all) <= TopicLayout.MAX_BYTES ? all : List.of(needed);
    }

    private static List<ZnodeOperation> planId(Znode node, Uuid id) {
        TopicLayout layout = TopicLayout.of(node);
        return layout.id().isZero()
                ? List.of(ZnodeOperation.set(
                        node.path(), new TopicLayout(id, layout.partitions()).toJson(), node.version()))
                : List.of();
    }
}
