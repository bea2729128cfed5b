package io.rookery.log.compaction;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.BatchFilter;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.util.BitSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides what one pass of compaction keeps. It first learns the keys of the dirty batches, as far as its map holds
 * them, and then sifts the batches below that point.
 *
 * <p>It does not know which transactions were aborted. So a transactional record replaces nothing, and markers and
 * transactional tombstones stay; only a later record outside any transaction removes a transactional one.
 */
public final class Sieve {
    private final KeyMap keys;
    private final long firstDirty;
    private final Set<Long> producersLastOffsets;
    private final long nowMillis;
    private final long horizonMillis;
    private long learnedEnd;
    private long earliestHorizon = Long.MAX_VALUE;

    /** A batch that ends at one of the producers' last offsets stays even when emptied, to keep its sequence. */
    public Sieve(
            KeyMap keys,
            long firstDirty,
            long dirtyEnd,
            Set<Long> producersLastOffsets,
            long nowMillis,
            long tombstoneMillis) {
        this.keys = keys;
        this.firstDirty = firstDirty;
        this.learnedEnd = dirtyEnd;
        this.producersLastOffsets = producersLastOffsets;
        this.nowMillis = nowMillis;
        horizonMillis = nowMillis + Math.min(tombstoneMillis, Long.MAX_VALUE - nowMillis);
    }

    /** False once the map is full, which lowers {@link #learnedEnd}. */
    public boolean learn(RecordBatch batch) {
        if (batch.isTransactional() || batch.isControl()) {
            return true;
        }
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf key = records.key();
                if (key != null && records.offset() >= firstDirty && !keys.put(key, records.offset())) {
                    learnedEnd = records.offset();
                    return false;
                }
            }
        }
        return true;
    }

    /** The offset up to which the pass leaves the log clean. */
    public long learnedEnd() {
        return learnedEnd;
    }

    /** When the first tombstone that was kept may go. */
    public long earliestHorizon() {
        return earliestHorizon;
    }

    /**
     * Adds what stays of a batch to the output.
     *
     * @param rangeEnd the batch that ends here stays even when emptied, so that readers can get past it
     */
    public void sift(RecordBatch batch, long rangeEnd, ByteBuf output) {
        if (batch.isControl() || batch.baseOffset() >= learnedEnd) {
            output.writeBytes(batch.buffer(), batch.start(), batch.sizeInBytes());
            return;
        }
        // A tombstone's time starts only once the pass has removed all that it deletes.
        boolean agesTombstones = !batch.isTransactional() && batch.lastOffset() < learnedEnd;
        boolean dropsTombstones = agesTombstones && batch.hasDeleteHorizon() && batch.baseTimestamp() <= nowMillis;
        var kept = new BitSet();
        boolean keepsTombstone = false;
        try (RecordCursor records = RecordCursor.open(batch)) {
            for (int index = 0; records.next(); index++) {
                boolean isTombstone = records.value() == null;
                if (!(isTombstone && dropsTombstones) && isLatest(records)) {
                    kept.set(index);
                    keepsTombstone |= isTombstone && agesTombstones;
                }
            }
        }
        if (keepsTombstone) {
            earliestHorizon =
                    Math.min(earliestHorizon, batch.hasDeleteHorizon() ? batch.baseTimestamp() : horizonMillis);
        }
        if (!kept.isEmpty()
                || batch.lastOffset() + 1 == rangeEnd
                || producersLastOffsets.contains(batch.lastOffset())) {
            write(batch, kept, keepsTombstone && !batch.hasDeleteHorizon(), output);
        }
    }

    private boolean isLatest(RecordCursor record) {
        ByteBuf key = record.key();
        return record.offset() >= learnedEnd || (key != null && !keys.hasLater(key, record.offset()));
    }

    private void write(RecordBatch batch, BitSet kept, boolean stampsHorizon, ByteBuf output) {
        if (kept.cardinality() == batch.count() && !stampsHorizon) {
            output.writeBytes(batch.buffer(), batch.start(), batch.sizeInBytes());
            return;
        }
        var index = new AtomicInteger();
        ByteBuf filtered = BatchFilter.retain(
                batch,
                record -> kept.get(index.getAndIncrement()),
                stampsHorizon ? OptionalLong.of(horizonMillis) : OptionalLong.empty());
        output.writeBytes(filtered);
        filtered.release();
    }
}
