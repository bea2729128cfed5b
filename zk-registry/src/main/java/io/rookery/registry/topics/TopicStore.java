package io.rookery.registry.topics;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.Uuid;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Operation;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Topics' names, ids and assignments. */
public final class TopicStore {
    private final Registry registry;

    public TopicStore(Registry registry) {
        this.registry = registry;
    }

    /** The watch is for the next topic that comes or goes. */
    public CompletionStage<List<String>> readNames(@Nullable Runnable watch) {
        return registry.children(ZnodePaths.TOPICS, watch);
    }

    public CompletionStage<Optional<TopicLayout>> read(String topic, @Nullable Runnable watch) {
        return registry.read(ZnodePaths.topic(topic), watch).thenApply(node -> node.map(TopicLayout::of));
    }

    /** Empty if there is no such topic; {@link Uuid#ZERO} if it has no id yet. */
    public CompletionStage<Optional<Uuid>> readId(String topic) {
        return read(topic, null).thenApply(layout -> layout.map(TopicLayout::id));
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

    /** Gives each of these topics its id, unless it has one by now. */
    public CompletionStage<Void> assignIds(Map<String, Uuid> ids, BatchWriter controller) {
        return controller.converge(
                List.copyOf(ids.entrySet()),
                entry -> registry.read(ZnodePaths.topic(entry.getKey()))
                        .thenApply(node -> node.map(found -> planId(found, entry.getValue()))
                                .orElse(List.of())));
    }

    /** Replaces the assignments of the partitions given. Others stay, even if somebody has just added them. */
    public CompletionStage<Void> assign(Map<String, TopicLayout> changes, BatchWriter controller) {
        return merge(changes, (stored, change) -> true, controller).thenAccept(skipped -> {});
    }

    /** Adds the partitions given. Returns the topics that are gone, or in which somebody else was first. */
    public CompletionStage<Set<String>> extend(Map<String, TopicLayout> additions, BatchWriter controller) {
        return merge(
                additions,
                (stored, added) -> stored.partitions()
                        .tailMap(added.partitions().firstKey())
                        .isEmpty(),
                controller);
    }

    private CompletionStage<Set<String>> merge(
            Map<String, TopicLayout> changes, BiPredicate<TopicLayout, TopicLayout> applies, BatchWriter controller) {
        Set<String> skipped = ConcurrentHashMap.newKeySet();
        return controller
                .converge(
                        List.copyOf(changes.keySet()),
                        topic -> registry.read(ZnodePaths.topic(topic)).thenApply(node -> {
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
                            return List.of(Operation.put(
                                    ZnodePaths.topic(topic),
                                    merged.orElseThrow().toJson(),
                                    node));
                        }))
                .thenApply(done -> skipped);
    }

    private static List<Operation> planId(Znode node, Uuid id) {
        TopicLayout layout = TopicLayout.of(node);
        return layout.id().isZero()
                ? List.of(Operation.set(node.path(), new TopicLayout(id, layout.partitions()).toJson(), node.version()))
                : List.of();
    }
}
