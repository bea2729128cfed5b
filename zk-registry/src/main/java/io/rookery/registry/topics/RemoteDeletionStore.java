package io.rookery.registry.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.protocol.Uuid;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** The deleted topics that may still have objects in remote storage: a node for each topic id. */
public record RemoteDeletionStore(Registry registry) {
    /** A topic whose deletion the controller has announced. */
    public record Deleted(String name, Uuid id) {}

    /** What has become of a deletion. */
    public enum Outcome {
        UNDER_WAY,
        TAKEN_BACK,
        DONE
    }

    public CompletionStage<Void> add(Deleted topic) {
        BatchWriter writer = BatchWriter.unfenced(registry);
        String text = ZnodeJson.text(ZnodeJson.versioned(1)
                .put("topic", topic.name())
                .put("topic_id", topic.id().toString()));
        return writer.createMissing(List.of(ZnodePaths.ROOKERY, ZnodePaths.REMOTE_DELETIONS), "")
                .thenCompose(done -> writer.createMissing(List.of(pathOf(topic)), text));
    }

    /** A node that cannot be read proves nothing, and is left out. */
    public CompletionStage<List<Deleted>> readAll() {
        return registry.children(ZnodePaths.REMOTE_DELETIONS)
                .thenCompose(ids -> registry.readAll(
                        ids.stream()
                                .map(id -> ZnodePaths.REMOTE_DELETIONS + "/" + id)
                                .toList(),
                        512))
                .thenApply(nodes -> nodes.stream()
                        .flatMap(Optional::stream)
                        .flatMap(node -> parse(node).stream())
                        .toList());
    }

    /** A topic of that name whose id is missing or cannot be read may be the same one. */
    public CompletionStage<Outcome> outcomeOf(Deleted topic) {
        var topics = new TopicStore(registry);
        return registry.catchUp()
                .thenCompose(current -> topics.isLive(topic.name()))
                .thenCompose(isLive -> topics.readId(topic.name()).thenApply(stored -> {
                    if (stored.equals(Optional.of(topic.id()))) {
                        return isLive ? Outcome.TAKEN_BACK : Outcome.UNDER_WAY;
                    }
                    return stored.filter(Uuid::isZero).isPresent() ? Outcome.UNDER_WAY : Outcome.DONE;
                }))
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof MalformedZnodeException
                        ? completedFuture(Outcome.UNDER_WAY)
                        : failedFuture(failure));
    }

    public CompletionStage<Void> remove(Deleted topic) {
        return registry.write(List.of(ZnodeOperation.delete(pathOf(topic), ZnodeOperation.ANY_VERSION)))
                .thenAccept(outcome -> {});
    }

    private static Optional<Deleted> parse(Znode node) {
        try {
            return Optional.of(ZnodeJson.parse(
                    node,
                    json -> new Deleted(
                            json.required("topic").asText(),
                            Uuid.parse(json.required("topic_id").asText()))));
        } catch (MalformedZnodeException provesNothing) {
            return Optional.empty();
        }
    }

    private static String pathOf(Deleted topic) {
        return ZnodePaths.REMOTE_DELETIONS + "/" + topic.id();
    }
}
