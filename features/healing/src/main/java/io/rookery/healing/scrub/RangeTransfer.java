package io.rookery.healing.scrub;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.rookery.log.DamagedRange;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchIntactResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.UpConverter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Fetches a range of offsets piece by piece, each from the first source that has it, and checks what arrives. Its steps
 * run on the lane of its peers.
 */
final class RangeTransfer {
    /** For {@link Wanted#cleanBelow}. */
    static final long AS_STORED = -1;

    /**
     * What to fetch, and from whom.
     *
     * @param takesGaps whether a source's gap or empty batch counts as its copy of those offsets
     * @param goesOn whether the transfer goes on past offsets that no source has
     */
    record Wanted(List<Integer> sources, long cleanBelow, boolean takesGaps, boolean goesOn) {
        static Wanted from(int source, long cleanBelow) {
            return new Wanted(List.of(source), cleanBelow, true, false);
        }
    }

    /** Gets the range in order. */
    record Sink(Consumer<ByteBuf> batches, Consumer<DamagedRange> missing) {
        static final Sink NONE = new Sink(batches -> {}, missing -> {});
    }

    private final PeerReplicas peers;
    private final LogRepair own;
    private final SegmentStretch stretch;
    private final Wanted wanted;
    private final Sink sink;
    private final Executor lane;
    private final CompletableFuture<CopySurvey> done = new CompletableFuture<>();

    private final List<DamagedRange> missing = new ArrayList<>();
    private final Set<Long> markers = new HashSet<>();
    private final Set<Integer> sources = new TreeSet<>();
    private long offset;

    /** No batch may start below it. The log's start offset can lie inside one. */
    private long lowestBase;

    private long bytes;
    private boolean hasGaps;
    private boolean thinned;
    private boolean passedDamage;
    private long cleanedOffset = Long.MAX_VALUE;
    private long tombstonesGoneBelow;

    RangeTransfer(PeerReplicas peers, LogRepair own, SegmentStretch stretch, Wanted wanted, Sink sink, Executor lane) {
        this.peers = peers;
        this.own = own;
        this.stretch = stretch;
        this.wanted = wanted;
        this.sink = sink;
        this.lane = lane;
        offset = Math.max(stretch.baseOffset(), own.log().startOffset());
        lowestBase = stretch.baseOffset();
    }

    CompletionStage<CopySurvey> run() {
        step();
        return done;
    }

    private void step() {
        if (offset >= stretch.endOffset() || (!missing.isEmpty() && !wanted.goesOn())) {
            done.complete(new CopySurvey(
                    bytes,
                    missing,
                    hasGaps,
                    thinned,
                    markers,
                    sources,
                    cleanedOffset,
                    tombstonesGoneBelow,
                    passedDamage));
            return;
        }
        askFrom(0, stretch.endOffset())
                .whenCompleteAsync(
                        (ignored, failure) -> {
                            if (failure == null) {
                                step();
                            } else {
                                done.completeExceptionally(failure);
                            }
                        },
                        lane);
    }

    /** Asks the sources from this one on. Those before it have no copy below the given offset. */
    private CompletionStage<Void> askFrom(int index, long noCopyBelow) {
        if (index == wanted.sources().size()) {
            return CompletableFuture.runAsync(() -> giveUpBelow(noCopyBelow), lane);
        }
        int source = wanted.sources().get(index);
        return peers.fetch(source, offset, stretch.endOffset(), wanted.cleanBelow())
                .thenCompose(answer -> {
                    long before = offset;
                    long mayHaveFrom = answer.map(piece -> take(source, piece)).orElse(Long.MAX_VALUE);
                    return offset > before
                            ? completedFuture(null)
                            : askFrom(index + 1, Math.min(noCopyBelow, Math.max(offset + 1, mayHaveFrom)));
                });
    }

    private void giveUpBelow(long end) {
        sink.missing().accept(new DamagedRange(offset, end));
        boolean adjoins = !missing.isEmpty() && missing.get(missing.size() - 1).to() == offset;
        missing.add(
                new DamagedRange(adjoins ? missing.remove(missing.size() - 1).from() : offset, end));
        offset = end;
        lowestBase = end;
    }

    /** Takes as much of the answer as it can. If that is nothing, returns where the source may next be of use. */
    private long take(int source, FetchIntactResponse piece) {
        if (!piece.hasCopy()) {
            return piece.nextOffset();
        }
        Optional<List<RecordBatch>> batches = checked(piece);
        if (batches.isEmpty()) {
            peers.giveUpOn(source, "has sent damaged batches");
            return Long.MAX_VALUE;
        }
        if (!agreesWithHistory(piece, batches.get())) {
            return Long.MAX_VALUE;
        }
        sources.add(source);
        passedDamage |= piece.passedDamage();
        cleanedOffset = Math.min(cleanedOffset, piece.cleanedOffset());
        tombstonesGoneBelow = Math.max(tombstonesGoneBelow, piece.tombstonesGoneBelow());
        for (RecordBatch batch : batches.get()) {
            long first = batch.isOld() ? UpConverter.ofStored(batch, -1).baseOffset() : batch.baseOffset();
            boolean gap = first > offset || batch.count() == 0;
            if (first < lowestBase || (gap && !wanted.takesGaps())) {
                return first > offset ? first : batch.lastOffset() + 1;
            }
            hasGaps |= gap;
            add(batch);
        }
        if (wanted.takesGaps() && offset < piece.nextOffset()) {
            hasGaps = true;
            offset = piece.nextOffset();
            lowestBase = offset;
        }
        return piece.nextOffset();
    }

    private void add(RecordBatch batch) {
        thinned |= !batch.isComplete();
        bytes += batch.sizeInBytes();
        if (batch.isControl()) {
            markers.add(batch.producerId());
        }
        offset = batch.lastOffset() + 1;
        lowestBase = offset;
        sink.batches().accept(batch.bytes());
    }

    /** A source serves its recent batches unread, and the network can damage any. */
    private Optional<List<RecordBatch>> checked(FetchIntactResponse piece) {
        try {
            List<RecordBatch> batches =
                    RecordBatch.allIn(((Records.InBuffer) requireNonNull(piece.records())).buffer());
            long next = 0;
            for (RecordBatch batch : batches) {
                if (!batch.hasValidChecksum()
                        || batch.baseOffset() < next
                        || batch.lastOffset() < Math.max(offset, batch.baseOffset())) {
                    return Optional.empty();
                }
                next = batch.lastOffset() + 1;
            }
            return next <= piece.nextOffset() && piece.nextOffset() <= stretch.endOffset()
                    ? Optional.of(batches)
                    : Optional.empty();
        } catch (ApiException malformed) {
            return Optional.empty();
        }
    }

    /** One leader wrote each epoch, so batches of the same offsets and epoch hold the same records. */
    private boolean agreesWithHistory(FetchIntactResponse piece, List<RecordBatch> batches) {
        // A log that was copied with gaps knows of an epoch only from the first batch that is left of it.
        long intactOffset = own.damage().stream()
                .mapToLong(DamagedRange::to)
                .filter(end -> end >= stretch.endOffset())
                .min()
                .orElse(stretch.endOffset());
        int latest = own.isCompacted() ? own.log().epochAt(intactOffset) : -1;
        int earliest = own.log().epochAt(own.isCompacted() ? offset - 1 : piece.nextOffset() - 1);
        return isBetween(piece.leaderEpoch(), earliest, latest)
                && batches.stream()
                        .allMatch(batch ->
                                isBetween(batch.leaderEpoch(), own.log().epochAt(batch.lastOffset()), latest));
    }

    /** An epoch that is not known is -1, and contradicts none. */
    private static boolean isBetween(int epoch, int least, int most) {
        return epoch < 0 || least < 0 || (least <= epoch && epoch <= Math.max(least, most));
    }
}
