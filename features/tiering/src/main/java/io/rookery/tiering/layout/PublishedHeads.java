package io.rookery.tiering.layout;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A partition's heads in the bucket. Each has a key of its own, so a late write cannot replace a newer one. */
public record PublishedHeads(ObjectStore store, PartitionFolder folder) {
    private static final int ATTEMPTS = 3;

    /** Latest first. */
    public CompletionStage<List<Long>> sequences() {
        return store.list(folder.headsPrefix(), "", ObjectStore.MAX_KEYS)
                .thenApply(keys -> keys.stream()
                        .flatMap(key -> folder.sequenceOf(key).stream().boxed())
                        .toList());
    }

    public CompletionStage<RemoteHead> read(long sequence) {
        String key = folder.headKey(sequence);
        return store.get(key).thenApply(bytes -> RemoteHead.decode(key, bytes));
    }

    public CompletionStage<Optional<RemoteHead>> latest() {
        return latest(ATTEMPTS);
    }

    public CompletionStage<Void> publish(RemoteHead head) {
        return store.put(folder.headKey(head.sequence()), ObjectContent.of(head.encode()));
    }

    // The leader deletes a head once it has published the next.
    private CompletionStage<Optional<RemoteHead>> latest(int attempts) {
        return sequences()
                .<Optional<RemoteHead>>thenCompose(found -> found.isEmpty()
                        ? completedFuture(Optional.empty())
                        : read(found.get(0)).thenApply(Optional::of))
                .exceptionallyCompose(failure -> attempts > 1 && ObjectStoreException.isMissing(failure)
                        ? latest(attempts - 1)
                        : failedFuture(failure));
    }
}
