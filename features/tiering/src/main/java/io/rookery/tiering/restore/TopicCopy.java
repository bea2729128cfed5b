package io.rookery.tiering.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.runtime.Stages;
import io.rookery.tiering.layout.ManifestPageCache;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * Copies a topic's objects into the folder of a new topic. It only reads the old one, and can be run again after a
 * failure at any point.
 *
 * @param target the new topic's folder
 */
public record TopicCopy(ObjectStore store, BucketTopic source, String target) {
    private static final String MARKER = "restored-from";
    private static final int COPIES_AT_ONCE = 8;

    /** The folder from which a restore into this one has begun. */
    public static CompletionStage<Optional<String>> sourceOf(ObjectStore store, String target) {
        return store.get(target + MARKER)
                .thenApply(bytes -> Optional.of(UTF_8.decode(bytes).toString()))
                .exceptionallyCompose(failure -> ObjectStoreException.isMissing(failure)
                        ? completedFuture(Optional.empty())
                        : failedFuture(failure));
    }

    /** Records the source, so that a later attempt cannot mix in the partitions of another. */
    public CompletionStage<Void> begin() {
        return store.put(target + MARKER, ObjectContent.of(source.prefix().getBytes(UTF_8)));
    }

    /** The head comes last, since the partition's leader begins to serve as soon as it finds one. */
    public CompletionStage<Void> copy(int partition) {
        var from = new PartitionFolder(source.prefix() + partition + "/");
        var to = new PartitionFolder(target + partition + "/");
        RemoteHead head = Optional.ofNullable(source.heads().get(partition))
                .map(RemoteHead::forRestore)
                .orElseGet(() -> RemoteHead.empty(source.description(), 0, 0).next(0));
        var heads = new PublishedHeads(store, to);
        return heads.sequences()
                .thenCompose(published -> !published.isEmpty()
                        ? completedFuture(null)
                        : keysIn(to, "", new HashSet<>())
                                .thenCompose(present -> copyObjects(head, from, to, present))
                                .thenCompose(copied -> heads.publish(head)));
    }

    private CompletionStage<?> copyObjects(
            RemoteHead head, PartitionFolder from, PartitionFolder to, Set<String> present) {
        Queue<CompletionStage<Void>> running = new ArrayDeque<>();
        return head.manifest()
                .forEach(new ManifestPageCache(store).in(from), node -> {
                    if (!present.contains(to.key(node))) {
                        running.add(store.copy(from.key(node), to.key(node)));
                    }
                    return running.size() < COPIES_AT_ONCE ? completedFuture(null) : running.remove();
                })
                .thenCompose(started -> Stages.all(running));
    }

    private CompletionStage<Set<String>> keysIn(PartitionFolder folder, String after, Set<String> found) {
        return store.list(folder.prefix(), after, ObjectStore.MAX_KEYS).thenCompose(keys -> {
            found.addAll(keys);
            return keys.size() < ObjectStore.MAX_KEYS
                    ? completedFuture(found)
                    : keysIn(folder, keys.get(keys.size() - 1), found);
        });
    }
}
