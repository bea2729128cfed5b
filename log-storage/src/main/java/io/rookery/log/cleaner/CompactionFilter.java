package io.rookery.log.cleaner;

import io.netty.buffer.ByteBuf;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.records.BatchFilter;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.UpConverter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;

/**
 * Decides what one pass of compaction keeps. It first maps the keys of the dirty batches, as far as its map holds
 * them, and then filters the batches below that point.
 *
 * <p>Aborted records replace nothing, and go. A marker stays while any batch of its transaction does, and then ages as
 * a tombstone would: a reader that has met the batches must still find their end.
 *
 * <p>A message of format 0 or 1 stays as it is until it loses a record or needs a delete horizon. Then it becomes a
 * batch of format 2.
 */
final class CompactionFilter {
    private final OffsetMap keys;
    private final long firstDirty;
    private final Map<Long, ProducerSummary> producers = new HashMap<>();
    private final TransactionOutcomes outcomes;

    /** The producers of which a transactional batch has been kept since their last marker. */
    private final Set<Long> awaitingMarker = new HashSet<>();

    private final long nowMillis;
    private final long horizonMillis;
    private long mappedEnd;
    private long nextUnmapped;
    private long tombstonesGoneBelow;
    private long earliestHorizon = Long.MAX_VALUE;

    CompactionFilter(
            OffsetMap keys,
            long firstDirty,
            long dirtyEnd,
            List<ProducerSummary> producers,
            TransactionOutcomes outcomes,
            long nowMillis,
            long deleteRetentionMillis) {
        this.keys = keys;
        this.firstDirty = firstDirty;
        nextUnmapped = firstDirty;
        this.mappedEnd = dirtyEnd;
        producers.forEach(producer -> this.producers.put(producer.id(), producer));
        this.outcomes = outcomes;
        this.nowMillis = nowMillis;
        horizonMillis = nowMillis + Math.min(deleteRetentionMillis, Long.MAX_VALUE - nowMillis);
    }

    /** False once the map is full, which lowers {@link #mappedEnd}. */
    boolean mapKeys(RecordBatch batch) {
        // A follower copies the gaps that its leader's compaction has left, and cannot tell what they held.
        if (batch.baseOffset() > nextUnmapped || !batch.isComplete()) {
            tombstonesGoneBelow = batch.lastOffset() + 1;
        }
        nextUnmapped = batch.lastOffset() + 1;
        if (batch.isControl() || outcomes.abortOf(batch).isPresent()) {
            return true;
        }
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf key = records.key();
                if (key != null && records.offset() >= firstDirty && !keys.put(key, records.offset())) {
                    mappedEnd = records.offset();
                    return false;
                }
            }
        }
        return true;
    }

    /** The offset up to which the pass leaves the log clean. */
    long mappedEnd() {
        return mappedEnd;
    }

    /** From here on, what has been mapped and filtered so far lacks no tombstone or marker. */
    long tombstonesGoneBelow() {
        return tombstonesGoneBelow;
    }

    /** When the first tombstone or marker that was kept may go. */
    long earliestHorizon() {
        return earliestHorizon;
    }

    /**
     * Adds what stays of a batch to the output.
     *
     * @param epochs gives the leader epoch at an offset, or -1
     * @param rangeEnd the batch that ends here stays even when emptied, so that readers can get past it
     * @param liveAborts is given the aborts that the new index needs
     */
    void retain(
            RecordBatch stored,
            LongToIntFunction epochs,
            long rangeEnd,
            ByteBuf output,
            Consumer<AbortedTransaction> liveAborts) {
        // Kafka's followers refuse a batch of format 2 that has no epoch.
        RecordBatch batch = stored.isOld()
                ? UpConverter.ofStored(stored, Math.max(0, epochs.applyAsInt(stored.lastOffset())))
                : stored;
        int before = output.writerIndex();
        if (batch.isControl() && awaitingMarker.remove(batch.producerId())) {
            outcomes.abortOf(batch).ifPresent(liveAborts);
            copy(stored, output);
        } else if (batch.baseOffset() >= mappedEnd || (batch.isControl() && !batch.hasProducer())) {
            copy(stored, output);
        } else {
            retainRecords(stored, batch, batch.lastOffset() + 1 == rangeEnd || isLastOfProducer(batch), output);
        }
        if (batch.isTransactional() && !batch.isControl() && output.writerIndex() > before) {
            awaitingMarker.add(batch.producerId());
        }
    }

    /** Notes where the filtering stands. The result takes it back there, so that batches can be filtered again. */
    Runnable mark() {
        Set<Long> marked = Set.copyOf(awaitingMarker);
        return () -> {
            awaitingMarker.clear();
            awaitingMarker.addAll(marked);
        };
    }

    private void retainRecords(RecordBatch stored, RecordBatch batch, boolean staysEmptied, ByteBuf output) {
        // A tombstone's time starts only once the pass has removed all that it deletes.
        boolean agesTombstones = batch.lastOffset() < mappedEnd;
        boolean dropsTombstones = agesTombstones && batch.hasDeleteHorizon() && batch.baseTimestamp() <= nowMillis;
        boolean isMarker = batch.isControl();
        var kept = new BitSet();
        boolean keepsTombstone = false;
        if (isMarker || outcomes.abortOf(batch).isEmpty()) {
            try (RecordCursor records = RecordCursor.open(batch)) {
                for (int index = 0; records.next(); index++) {
                    boolean isTombstone = isMarker || records.value() == null;
                    if (isTombstone && dropsTombstones) {
                        tombstonesGoneBelow = Math.max(tombstonesGoneBelow, records.offset() + 1);
                    } else if (isMarker || isLatest(records)) {
                        kept.set(index);
                        keepsTombstone |= isTombstone && agesTombstones;
                    }
                }
            }
        }
        if (keepsTombstone) {
            earliestHorizon =
                    Math.min(earliestHorizon, batch.hasDeleteHorizon() ? batch.baseTimestamp() : horizonMillis);
        }
        if (kept.isEmpty() && !staysEmptied) {
            return;
        }
        boolean stampsHorizon = keepsTombstone && !batch.hasDeleteHorizon();
        if (kept.cardinality() == batch.count() && !stampsHorizon) {
            copy(stored, output);
        } else {
            write(batch, kept, stampsHorizon, output);
        }
    }

    /** Its header tells a new replica the producer's sequence, or its epoch if it has written nothing in that. */
    private boolean isLastOfProducer(RecordBatch batch) {
        ProducerSummary producer = producers.get(batch.producerId());
        return producer != null
                && (producer.lastOffset() < 0
                        ? batch.isControl() && batch.producerEpoch() == producer.epoch()
                        : batch.lastOffset() == producer.lastOffset());
    }

    private static void copy(RecordBatch batch, ByteBuf output) {
        output.writeBytes(batch.buffer(), batch.start(), batch.sizeInBytes());
    }

    private boolean isLatest(RecordCursor record) {
        ByteBuf key = record.key();
        return record.offset() >= mappedEnd || (key != null && !keys.hasLater(key, record.offset()));
    }

    private void write(RecordBatch batch, BitSet kept, boolean stampsHorizon, ByteBuf output) {
        var index = new AtomicInteger();
        ByteBuf filtered = BatchFilter.retain(
                batch,
                record -> kept.get(index.getAndIncrement()),
                stampsHorizon ? OptionalLong.of(horizonMillis) : OptionalLong.empty());
        output.writeBytes(filtered);
        filtered.release();
    }
}
