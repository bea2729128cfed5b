package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.cleaner.LogOffload;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteRange;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Drops the local segments that a replica need not keep. Leaders and followers alike go by the bucket as it is now: its
 * latest head must name the log's own records, and each of their objects must be there in full length.
 */
record LocalRetention(
        TieringContext context,
        Replica replica,
        PartitionFolder folder,
        Supplier<CompletionStage<RemoteHead>> latestHead) {
    CompletionStage<?> apply() {
        TieringPolicy policy = TieringPolicy.of(replica);
        Log log = replica.log();
        if (policy.discards() && log.startOffset() < log.localStartOffset()) {
            return context.isCurrent(policy, replica).thenAccept(isCurrent -> {
                if (isCurrent) {
                    log.raiseStartOffset(log.localStartOffset());
                    replica.announce(ReplicaWatcher.Change.START_OFFSET);
                }
            });
        }
        if (!policy.isEnabled()
                && log.startOffset() < log.localStartOffset()
                && !replica.isImpaired(Impairment.DAMAGED)) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "It has remote records, but its topic's settings do not say so. Set remote.storage.enable=true again.");
        }
        if (policy.discards() || (!policy.copies() && !replica.isImpaired(Impairment.DAMAGED))) {
            return completedFuture(null);
        }
        // Damage goes even while uploads are paused, since the other replicas may no longer have a copy to mend it
        // with.
        LogConfig.Retention limits = policy.copies() ? policy.local() : LogConfig.Retention.FOREVER;
        var offload = new LogOffload(log);
        return context.onDisk(() -> offload.unwantedBelow(limits, policy.rollMillis()))
                .thenCompose(unwanted -> offload.segmentStart(unwanted) > log.localStartOffset()
                        ? context.onLane(latestHead.get()).thenCompose(head -> drop(offload, head, unwanted))
                        : completedFuture(null));
    }

    private CompletionStage<Void> drop(LogOffload offload, RemoteHead head, long unwanted) {
        RemoteRange range = head.range();
        long from = replica.log().localStartOffset();
        long below = offload.segmentStart(Math.min(unwanted, range.endOffset()));
        if (range.isEmpty() || below <= from || below > range.endOffset() || range.gapEnd() > from) {
            return completedFuture(null);
        }
        return isDiscarded()
                .thenCompose(isDiscarded -> isDiscarded
                        ? completedFuture(null)
                        : verify(head, Math.max(from, range.startOffset()), below)
                                .thenCompose(verified -> context.onDisk(() -> {
                                    offload.dropBelow(below, new EpochEnd(range.lastEpoch(), range.endOffset()));
                                    return null;
                                })));
    }

    /**
     * If tiering was turned off and on again, the bucket may still show objects that are about to go. Without an answer
     * the bucket's word must do, since the progress store may be waiting for the very room that this makes.
     */
    private CompletionStage<Boolean> isDiscarded() {
        return context.onLane(context.progress()
                .read(HeadLease.keyOf(replica))
                .thenApply(entries -> HeadLease.storedIn(entries, folder)
                        .filter(RemoteHead::isDiscarded)
                        .isPresent())
                .exceptionally(failure -> false));
    }

    private CompletionStage<Void> verify(RemoteHead head, long from, long below) {
        if (from >= below) {
            return completedFuture(null);
        }
        return head.manifest()
                .first(context.pages().in(folder), node -> node.endOffset() > from)
                .thenCompose(found -> {
                    ManifestNode segment = found.filter(node -> node.baseOffset() <= from)
                            .orElseThrow(() ->
                                    ObjectStoreException.missing("for offset " + from + " in " + folder.prefix()));
                    return context.store()
                            .get(folder.key(segment), segment.bytes() + segment.indexBytes() - 1, 1)
                            .thenComposeAsync(lastByte -> verify(head, segment.endOffset(), below), context.lane());
                });
    }
}
