package io.rookery.registry.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes in which old tools ask for reassignments and preferred leaders. The controller removes what is done. */
public final class AdminZnodeStore {
    private static final Logger LOG = LoggerFactory.getLogger(AdminZnodeStore.class);

    private final Registry registry;
    private final BatchWriter controller;

    public AdminZnodeStore(Registry registry, BatchWriter controller) {
        this.registry = registry;
        this.controller = controller;
    }

    /** The target of each partition; empty if the node is absent or broken. */
    public CompletionStage<Optional<Map<TopicPartition, List<Integer>>>> readReassignments(Runnable watch) {
        return registry.read(ZnodePaths.REASSIGNMENTS, watch).thenApply(node -> node.flatMap(AdminZnodeStore::targets));
    }

    /** Removes these entries, and the node with the last of them. */
    public CompletionStage<Void> removeReassignments(BiPredicate<TopicPartition, List<Integer>> unwanted) {
        return controller.converge(
                List.of(ZnodePaths.REASSIGNMENTS),
                path -> registry.read(path)
                        .thenApply(node -> node.flatMap(
                                        found -> targets(found).map(targets -> planRemoval(found, targets, unwanted)))
                                .orElse(List.of())));
    }

    /** Hands the partitions to the election, and then removes the node, unless it has been written again. */
    public CompletionStage<Void> takeElections(
            Runnable watch, Function<List<TopicPartition>, CompletionStage<?>> election) {
        return registry.read(ZnodePaths.PREFERRED_ELECTIONS, watch)
                .thenCompose(node -> node.flatMap(found -> entries(found, AdminZnodeStore::partition)
                                .map(partitions -> election.apply(partitions)
                                        .thenCompose(done -> controller.write(
                                                List.of(List.of(ZnodeOperation.delete(found.path(), found.version())))))
                                        .thenAccept(applied -> {})))
                        .orElseGet(() -> completedFuture(null)));
    }

    private static List<ZnodeOperation> planRemoval(
            Znode node,
            Map<TopicPartition, List<Integer>> targets,
            BiPredicate<TopicPartition, List<Integer>> unwanted) {
        // Kafka refuses this node if it has any other field.
        ObjectNode json = ZnodeJson.versioned(1);
        ArrayNode kept = json.putArray("partitions");
        targets.forEach((id, target) -> {
            if (!unwanted.test(id, target)) {
                kept.addObject()
                        .put("topic", id.topic())
                        .put("partition", id.partition())
                        .set("replicas", ZnodeJson.array(target));
            }
        });
        if (kept.isEmpty()) {
            return List.of(ZnodeOperation.delete(node.path(), node.version()));
        }
        return kept.size() == targets.size()
                ? List.of()
                : List.of(ZnodeOperation.set(node.path(), ZnodeJson.text(json), node.version()));
    }

    private static Optional<Map<TopicPartition, List<Integer>>> targets(Znode node) {
        return entries(node, entry -> Map.entry(partition(entry), ZnodeJson.integers(entry.required("replicas"))))
                .map(entries -> entries.stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                Map.Entry::getValue,
                                (earlier, later) -> later,
                                LinkedHashMap::new)));
    }

    // People write these nodes by hand, and a slip must not cost the cluster its controller.
    private static <T> Optional<List<T>> entries(Znode node, Function<JsonNode, T> reader) {
        try {
            return Optional.of(ZnodeJson.parse(node, json -> {
                JsonNode entries = json.required("partitions");
                if (!entries.isArray()) {
                    throw new IllegalArgumentException("'partitions' is not a list");
                }
                return entries.valueStream().map(reader).toList();
            }));
        } catch (MalformedZnodeException malformed) {
            LOG.warn("{}", malformed.getMessage());
            return Optional.empty();
        }
    }

    private static TopicPartition partition(JsonNode entry) {
        return new TopicPartition(entry.required("topic").asText(), ZnodeJson.integer(entry.required("partition")));
    }
}
