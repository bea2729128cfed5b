package io.rookery.registry.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The marks that ask for a topic's deletion, and the removal of its nodes at the end. */
public final class TopicDeletionStore {
    private final Registry registry;
    private final BatchWriter controller;

    public TopicDeletionStore(Registry registry, BatchWriter controller) {
        this.registry = registry;
        this.controller = controller;
    }

    /** The watch is for the next mark that comes or goes. */
    public CompletionStage<List<String>> readMarks(Runnable watch) {
        return registry.children(ZnodePaths.TOPIC_DELETIONS, watch);
    }

    public CompletionStage<Void> mark(List<String> topics) {
        return controller.createMissing(
                topics.stream().map(ZnodePaths::topicDeletion).toList(), "");
    }

    public CompletionStage<Void> unmark(List<String> topics) {
        return controller.deleteExisting(
                topics.stream().map(ZnodePaths::topicDeletion).toList());
    }

    /**
     * Removes every node of the topics. A topic's own node, its config and its mark go last and together, so that the
     * next controller finishes an interrupted removal, and a new topic of that name inherits nothing.
     */
    public CompletionStage<Void> erase(List<String> topics) {
        // The logs are gone by now, so a mark that somebody has removed is put back.
        return mark(topics)
                .thenCompose(done -> deletePartitions(topics))
                .thenCompose(done ->
                        deleteBelow(topics.stream().map(ZnodePaths::topic).toList()))
                .thenCompose(done -> {
                    // A second round must not take a new topic of the same name, so the mark decides.
                    return controller.converge(
                            topics,
                            topic -> controller
                                    .planDeletion(ZnodePaths.topicDeletion(topic))
                                    .thenCompose(mark -> mark.isEmpty() ? completedFuture(mark) : planLastStep(topic)));
                });
    }

    private CompletionStage<List<ZnodeOperation>> planLastStep(String topic) {
        return Stages.all(Stream.of(
                                ZnodePaths.topic(topic), ZnodePaths.topicConfig(topic), ZnodePaths.topicDeletion(topic))
                        .map(controller::planDeletion)
                        .toList())
                .thenApply(TopicDeletionStore::flatten);
    }

    // The usual shape is deleted unread, which saves two requests a partition. What that misses is found by listing.
    private CompletionStage<?> deletePartitions(List<String> topics) {
        return Stages.all(topics.stream()
                        .map(ZnodePaths::partitions)
                        .map(this::childPaths)
                        .toList())
                .thenCompose(paths -> controller.write(flatten(paths).stream()
                        .map(path -> List.of(
                                ZnodeOperation.delete(path + "/state", ZnodeOperation.ANY_VERSION),
                                ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION)))
                        .toList()));
    }

    private CompletionStage<Void> deleteBelow(List<String> parents) {
        if (parents.isEmpty()) {
            return completedFuture(null);
        }
        return Stages.all(parents.stream().map(this::childPaths).toList())
                .thenApply(TopicDeletionStore::flatten)
                .thenCompose(paths -> deleteBelow(paths).thenCompose(done -> controller.deleteExisting(paths)));
    }

    private CompletionStage<List<String>> childPaths(String parent) {
        return registry.children(parent)
                .thenApply(
                        names -> names.stream().map(name -> parent + "/" + name).toList());
    }

    private static <T> List<T> flatten(List<List<T>> lists) {
        return lists.stream().flatMap(List::stream).toList();
    }
}
