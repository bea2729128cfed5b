package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.log.cleaner.LogOffload;
import io.rookery.replication.replica.Replica;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteRange;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.store.ObjectStore;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * Deletes one lease's objects. An object goes only if a recorded and published head lists it as a leftover, or says
 * that the folder is discarded. The log's start offset is no such evidence, since an accident can raise it.
 */
record RemoteCleanup(
        TieringContext context,
        Replica replica,
        PartitionFolder folder,
        int epoch,
        HeadLease lease,
        RemoteUploads uploads) {
    static final int MAX_DROPPED = 256;

    /** Takes one step, and tells whether there may be another. The head must be published. */
    CompletionStage<Boolean> step(TieringPolicy policy) {
        RemoteHead head = lease.head();
        List<String> leftovers = uploads.deletableLeftovers();
        if (!leftovers.isEmpty()) {
            return context.onLane(context.store()
                            .delete(leftovers.stream().map(folder::key).toList()))
                    .thenCompose(deleted -> {
                        uploads.onDeleted(leftovers);
                        return lease.note(lease.head().minusLeftovers(leftovers));
                    })
                    .thenApply(done -> true);
        }
        long start = lease.recorded().range().startOffset();
        if (head.manifest().hasSegmentsBelow(start)) {
            return context.onLane(head.manifest().dropBelow(context.pages().in(folder), start, MAX_DROPPED))
                    .thenCompose(left ->
                            lease.commit(lease.head().with(left.manifest()).plusLeftovers(left.dropped())))
                    .thenApply(done -> true);
        }
        return policy.isEnabled() ? applyRetention(policy) : completedFuture(false);
    }

    /** Deletes some of a discarded folder, or at last its head. */
    CompletionStage<?> sweep() {
        // What was listed while the lease held cannot belong to a later head.
        return context.onLane(context.store().list(folder.prefix(), "", ObjectStore.MAX_KEYS))
                .thenCompose(keys -> keys.isEmpty()
                        ? lease.erase()
                        : lease.confirm()
                                .thenCompose(confirmed ->
                                        context.onLane(context.store().delete(keys))));
    }

    private CompletionStage<Boolean> applyRetention(TieringPolicy policy) {
        RemoteHead head = lease.head();
        Log log = replica.log();
        var expiry = new RemoteExpiry(
                policy.total(),
                head.range().startOffset(),
                Math.max(log.heldOffset(), log.startOffset()),
                head.manifest().bytes()
                        + new LogOffload(log).bytesFrom(head.range().endOffset()),
                context.clock().wallMillis());
        return context.onLane(head.manifest().first(context.pages().in(folder), expiry::keepsAnyOf))
                .thenCompose(kept -> expiry.startOffset() > head.range().startOffset()
                        ? context.isCurrent(policy, replica)
                        : completedFuture(false))
                .thenCompose(mayRise -> {
                    RemoteRange range = lease.head().range();
                    // A holder may have come, or gone back, while ZooKeeper was asked.
                    long start = Math.min(expiry.startOffset(), Math.max(log.heldOffset(), log.startOffset()));
                    return mayRise && start > range.startOffset()
                            ? lease.commit(lease.head().with(range.raisedTo(start, epoch)))
                                    .thenApply(done -> true)
                            : completedFuture(false);
                });
    }
}
