package io.rookery.tiering.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochStart;
import io.rookery.log.LogPrefix;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.replication.replica.RemoteBatches;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.tiering.layout.Manifest;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Finds records in the segments that one head names. Its stages complete on the workers, or with a failure. */
public record RemoteRecords(
        PartitionFolder folder, RemoteHead head, Manifest.Pages pages, RemoteSegmentReader segments, Executor workers) {

    /** The batches from the one that holds an offset, which end by the limit. They all come from one segment. */
    public CompletionStage<RemoteBatches> read(long offset, long limitOffset, int maxBytes, RemoteLog.Memory memory) {
        return head.manifest().first(pages, node -> node.endOffset() > offset).thenCompose(found -> {
            ManifestNode segment = found.filter(node -> node.baseOffset() <= offset)
                    .orElseThrow(() -> lacking(offset, found.map(ManifestNode::baseOffset)));
            return indexOf(segment).thenCompose(index -> read(segment, index, offset, limitOffset, maxBytes, memory));
        });
    }

    public CompletionStage<Optional<TimestampedOffset>> firstAtOrAfter(long timestamp, long from, long below) {
        return search(from, below, timestamp, true, Optional.empty());
    }

    /** The first record that has the largest timestamp, unless that is less than this one. */
    public CompletionStage<Optional<TimestampedOffset>> largestTimestamp(long atLeast, long from, long below) {
        long largest = head.manifest().root().stream()
                .filter(node -> node.endOffset() > from)
                .mapToLong(ManifestNode::maxTimestamp)
                .reduce(atLeast, Math::max);
        // The record that the manifest means may lie outside the offsets. Only then are other segments read.
        return firstAtOrAfter(largest, from, below)
                .thenCompose(found -> found.isPresent() || largest == atLeast
                        ? completedFuture(found)
                        : search(from, below, atLeast, false, Optional.empty()));
    }

    /** At the nearest end of a segment from the offset on. Empty if there is none yet. */
    public CompletionStage<Optional<LogPrefix>> prefixFrom(long offset) {
        return head.manifest()
                .first(pages, node -> node.endOffset() >= offset && !node.isCut())
                .thenCompose(found -> found.map(segment -> prefixOf(segment).thenApply(Optional::of))
                        .orElse(completedFuture(Optional.empty())));
    }

    /** At the end of a head that is not empty. If that lies inside a segment, the producers are not known. */
    public CompletionStage<LogPrefix> lastPrefix() {
        long end = head.range().endOffset();
        return prefixFrom(end)
                .thenCompose(whole -> whole.isPresent()
                        ? completedFuture(whole.get())
                        : head.manifest()
                                .first(pages, node -> node.endOffset() >= end)
                                .thenCompose(
                                        last -> prefixOf(last.orElseThrow(() -> lacking(end - 1, Optional.empty())))));
    }

    private CompletionStage<LogPrefix> prefixOf(ManifestNode segment) {
        long end = segment.endOffset();
        if (isRestored(segment)) {
            return completedFuture(new LogPrefix(end, List.of(new EpochStart(0, 0)), Bytes.EMPTY));
        }
        return indexOf(segment)
                .thenApply(RemoteIndex::prefix)
                .thenApply(stored -> segment.isCut()
                        ? new LogPrefix(
                                end,
                                stored.epochs().stream()
                                        .filter(start -> start.offset() < end)
                                        .toList(),
                                Bytes.EMPTY)
                        : stored);
    }

    private CompletionStage<RemoteIndex> indexOf(ManifestNode segment) {
        return segments.index(folder.key(segment), segment);
    }

    private CompletionStage<RemoteBatches> read(
            ManifestNode segment,
            RemoteIndex index,
            long offset,
            long limitOffset,
            int maxBytes,
            RemoteLog.Memory memory) {
        RemoteIndex.Span span = index.spanFrom(offset, maxBytes);
        ByteBuf bytes = memory.allocate(span.to() - span.from());
        CompletableFuture<?> filled = bytes.isReadable()
                ? segments.read(
                                folder.key(segment),
                                index,
                                span.from(),
                                bytes.nioBuffer(),
                                () -> after(segment, limitOffset))
                        .toCompletableFuture()
                : completedFuture(null);
        Function<Object, RemoteBatches> select =
                done -> select(bytes, segment, index, offset, Math.min(limitOffset, segment.endOffset()));
        // What was cached has just been copied on this thread. Anything else ends on one of the store's.
        return filled.isDone() ? filled.thenApply(select) : filled.thenApplyAsync(select, workers);
    }

    private RemoteBatches select(ByteBuf bytes, ManifestNode segment, RemoteIndex index, long offset, long limit) {
        List<RecordBatch> batches = RecordBatch.allIn(bytes).stream()
                .filter(batch -> batch.lastOffset() >= offset && batch.lastOffset() < limit)
                .toList();
        if (batches.isEmpty()) {
            return new RemoteBatches(Unpooled.EMPTY_BUFFER, List.of(), limit);
        }
        if (isRestored(segment)) {
            // A consumer that had seen a later epoch than its partition's would ignore all metadata. No checksum covers
            // the epoch.
            batches.stream().filter(batch -> !batch.isOld()).forEach(batch -> batch.place(batch.baseOffset(), 0));
        }
        RecordBatch last = batches.get(batches.size() - 1);
        int from = batches.get(0).start();
        long next = last.lastOffset() + 1;
        return new RemoteBatches(
                bytes.slice(from, last.start() + last.sizeInBytes() - from), index.abortsIn(offset, next), next);
    }

    private CompletionStage<Optional<NextSegment.Found>> after(ManifestNode segment, long limitOffset) {
        return head.manifest()
                .first(pages, node -> node.endOffset() > segment.endOffset() && node.baseOffset() < limitOffset)
                .thenApply(found -> found.map(next -> new NextSegment.Found(folder.key(next), next)));
    }

    /** Among the records from this timestamp on: the first, or else the first that has the largest. */
    private CompletionStage<Optional<TimestampedOffset>> search(
            long from, long below, long timestamp, boolean first, Optional<TimestampedOffset> best) {
        if (from >= below || (first && best.isPresent())) {
            return completedFuture(best);
        }
        long wanted = best.map(found -> found.timestamp() + 1).orElse(timestamp);
        return head.manifest()
                .first(
                        pages,
                        node -> node.endOffset() > from && node.baseOffset() < below && node.maxTimestamp() >= wanted)
                .thenCompose(found -> found.isEmpty()
                        ? completedFuture(best)
                        : indexOf(found.get())
                                .thenComposeAsync(
                                        index -> {
                                            ManifestNode segment = found.get();
                                            long at = index.firstOffsetReaching(wanted, from)
                                                    .orElse(Long.MAX_VALUE);
                                            return at >= Math.min(below, segment.endOffset())
                                                    ? search(segment.endOffset(), below, timestamp, first, best)
                                                    : read(segment, index, at, below, 1, RemoteLog.Memory.HEAP)
                                                            .thenCompose(batches -> search(
                                                                    batches.nextOffset(),
                                                                    below,
                                                                    timestamp,
                                                                    first,
                                                                    scan(batches, from, wanted, first)
                                                                            .or(() -> best)));
                                        },
                                        workers));
    }

    private static Optional<TimestampedOffset> scan(RemoteBatches batches, long from, long timestamp, boolean first) {
        TimestampedOffset found = null;
        long wanted = timestamp;
        for (RecordBatch batch : RecordBatch.allIn(batches.batches())) {
            if (batch.maxTimestamp() < wanted) {
                continue;
            }
            try (RecordCursor records = RecordCursor.skimming(batch, Long.MAX_VALUE)) {
                while (records.next()) {
                    if (records.timestamp() >= wanted && records.offset() >= from) {
                        found = new TimestampedOffset(records.timestamp(), records.offset(), batch.leaderEpoch());
                        if (first) {
                            return Optional.of(found);
                        }
                        wanted = found.timestamp() + 1;
                    }
                }
            }
        }
        return Optional.ofNullable(found);
    }

    private boolean isRestored(ManifestNode segment) {
        return segment.endOffset() <= head.range().restoredEnd();
    }

    private ObjectStoreException lacking(long offset, Optional<Long> next) {
        return new ObjectStoreException(
                ObjectStoreException.Kind.MISSING,
                "No segment in %s has offset %d.%s"
                        .formatted(
                                folder.prefix(),
                                offset,
                                next.map(" To go on without it, delete the records below offset %d."::formatted)
                                        .orElse("")));
    }
}
