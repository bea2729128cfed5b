package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.log.Log;
import io.rookery.log.LogPrefix;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.RemoteBatches;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteRange;
import io.rookery.tiering.read.RemoteRecords;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a replica's questions about its remote records, from the latest head that it knows. Any thread may call it. */
final class BucketLog {
    private final TieringContext context;
    private final Log log;
    private final PartitionFolder folder;
    private volatile @Nullable RemoteHead known;
    private @Nullable CompletableFuture<RemoteHead> refresh;

    BucketLog(TieringContext context, Log log, PartitionFolder folder) {
        this.context = context;
        this.log = log;
        this.folder = folder;
    }

    Optional<RemoteHead> knownHead() {
        return Optional.ofNullable(known);
    }

    synchronized void offer(RemoteHead head) {
        RemoteHead before = known;
        if (before == null || head.sequence() >= before.sequence()) {
            known = head;
        }
    }

    /** As the bucket has it now. Callers that overlap share the requests. */
    synchronized CompletionStage<RemoteHead> latestHead() {
        if (refresh == null || refresh.isDone()) {
            refresh = new PublishedHeads(context.store(), folder)
                    .latest()
                    .thenApply(found -> {
                        RemoteHead head =
                                found.orElseThrow(() -> ObjectStoreException.missing(folder.headsPrefix() + "*"));
                        offer(head);
                        return head;
                    })
                    .toCompletableFuture();
        }
        return refresh;
    }

    CompletionStage<RemoteBatches> read(long offset, int maxBytes, RemoteLog.Memory memory) {
        long localStart = log.localStartOffset();
        if (offset >= localStart) {
            throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, "The log has changed since the read began.");
        }
        return withHead(offset + 1, records -> {
            RemoteRange range = records.head().range();
            if (offset < log.startOffset() || (offset < range.startOffset() && HeadAgreement.holds(range, log))) {
                throw new ApiException(ErrorCode.OFFSET_OUT_OF_RANGE, "The record has been deleted.");
            }
            return records.read(offset, localStart, maxBytes, memory).thenApply(batches -> requireOwn(range, batches));
        });
    }

    CompletionStage<Optional<TimestampedOffset>> firstAtOrAfter(long timestamp, long below) {
        return search(below, records -> records.firstAtOrAfter(timestamp, startOffset(records), below));
    }

    CompletionStage<Optional<TimestampedOffset>> largestTimestamp(long atLeast, long below) {
        return search(below, records -> records.largestTimestamp(atLeast, startOffset(records), below));
    }

    /** The log is about to be replaced, so it cannot tell whether a head that it has kept is outdated. */
    CompletionStage<LogPrefix> prefixFrom(long offset) {
        return latestHead()
                .thenCompose(head -> context.recordsOf(folder, head).prefixFrom(offset))
                .thenApply(found -> found.orElseThrow(
                        () -> ObjectStoreException.missing("for offset " + (offset - 1) + " in " + folder.prefix())));
    }

    private CompletionStage<Optional<TimestampedOffset>> search(
            long below, Function<RemoteRecords, CompletionStage<Optional<TimestampedOffset>>> search) {
        return withHead(below, records -> {
            // Finding nothing would send the client past records that exist.
            if (records.head().range().endOffset() < below) {
                throw ObjectStoreException.missing("for offset " + (below - 1) + " in " + folder.prefix());
            }
            return search.apply(records);
        });
    }

    private long startOffset(RemoteRecords records) {
        return Math.max(log.startOffset(), records.head().range().startOffset());
    }

    /** A head that was kept may name objects that have gone since, so a failure gets one more attempt with the latest. */
    private <T> CompletionStage<T> withHead(long neededEnd, Function<RemoteRecords, CompletionStage<T>> work) {
        Supplier<CompletionStage<T>> afresh =
                () -> latestHead().thenCompose(head -> work.apply(context.recordsOf(folder, head)));
        RemoteHead kept = known;
        if (kept == null || kept.range().endOffset() < neededEnd) {
            return afresh.get();
        }
        return completedFuture(context.recordsOf(folder, kept))
                .thenComposeAsync(work, context.broker().scheduler().workers())
                .exceptionallyCompose(
                        failure -> ObjectStoreException.isMissing(failure) ? afresh.get() : failedFuture(failure));
    }

    /** After an unclean election, the head may still name other records at these offsets. */
    private RemoteBatches requireOwn(RemoteRange range, RemoteBatches found) {
        if (!HeadAgreement.holds(range, log)) {
            for (RecordBatch batch : RecordBatch.allIn(found.batches())) {
                int expected = log.epochAt(batch.lastOffset());
                if (expected >= 0 && batch.leaderEpoch() >= 0 && batch.leaderEpoch() != expected) {
                    throw ObjectStoreException.missing("for offset %d of leader epoch %d in %s"
                            .formatted(batch.baseOffset(), expected, folder.prefix()));
                }
            }
        }
        return found;
    }
}
