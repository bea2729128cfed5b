package io.rookery.log.repair;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.DamagedRange;
import io.rookery.log.LogRead;
import io.rookery.log.checkpoint.DamageFile;
import io.rookery.log.cleaner.TransactionOutcomes;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.BatchFilter;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.UpConverter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Reads batches as they would be if the log had been compacted up to an offset, for a replica that has been. That
 * replica may have dropped the tombstones and markers which hide some of these records, so it must not get those back.
 */
public record CleanedRead(LogRepair source, long cleanBelow) {
    private static final int SCAN_BYTES = 1 << 20;

    /**
     * Batches, which are on the heap, and the offset up to which they stand for the log.
     *
     * @param passedDamage whether later records could not be read, which may replace some of these
     */
    public record Batches(ByteBuf bytes, long nextOffset, boolean passedDamage) {}

    /** Slow. From an offset below the last stable one, up to a limit that is not above it. */
    public Batches read(long offset, long limit, int maxBytes) {
        long cleanedOffset = source.cleanedOffset();
        long tombstonesGoneBelow = source.tombstonesGoneBelow();
        List<RecordBatch> kept = new ArrayList<>();
        long nextOffset = readCommitted(offset, limit, maxBytes, kept::add);
        Map<ByteBuf, Long> latest = new HashMap<>();
        kept.forEach(batch -> forEachKey(batch, (key, at) -> latest.put(Unpooled.copiedBuffer(key), -1L)));

        long end = latest.isEmpty() ? 0 : Math.min(cleanBelow, source.log().lastStableOffset());
        long next = Math.max(offset, cleanedOffset);
        boolean passedDamage = false;
        while (next < end) {
            try {
                next = readCommitted(
                        next,
                        Long.MAX_VALUE,
                        SCAN_BYTES,
                        batch -> forEachKey(batch, (key, at) -> {
                            if (at < end) {
                                latest.replace(key, at);
                            }
                        }));
            } catch (ApiException refusal) {
                next = endOfDamageAt(next).orElseThrow(() -> refusal);
                passedDamage = true;
            }
        }
        if (source.tombstonesGoneBelow() != tombstonesGoneBelow) {
            throw SegmentWork.busy("The log has been compacted meanwhile.");
        }
        ByteBuf bytes = Unpooled.buffer();
        kept.forEach(batch -> retain(batch, latest, bytes));
        return new Batches(bytes, nextOffset, passedDamage);
    }

    /** Empty also if the producers' state lacks damaged batches, since aborted records could then pass for committed. */
    private OptionalLong endOfDamageAt(long offset) {
        return source.local().damage().unreplayedFrom() != DamageFile.NONE
                ? OptionalLong.empty()
                : source.damage().stream()
                        .filter(range -> range.contains(offset))
                        .mapToLong(DamagedRange::to)
                        .max();
    }

    /** Shows the batches of one read that were not aborted, and returns where the next read starts. */
    private long readCommitted(long offset, long limit, int maxBytes, Consumer<RecordBatch> visitor) {
        long stableOffset = source.log().lastStableOffset();
        LogRead read = source.log().readCommitted(offset, maxBytes, true);
        var outcomes = new TransactionOutcomes(read.aborts());
        ByteBuf bytes = Unpooled.buffer(read.records().sizeInBytes());
        try {
            read.records().copyTo(bytes);
        } finally {
            read.records().release();
        }
        if (stableOffset <= offset) {
            throw SegmentWork.busy("The log has been cut meanwhile.");
        }
        long next = Math.min(limit, stableOffset);
        for (RecordBatch batch : RecordBatch.allIn(bytes)) {
            if (batch.lastOffset() >= limit) {
                return limit;
            }
            if (batch.isControl() || outcomes.abortOf(batch).isEmpty()) {
                visitor.accept(batch);
            }
            next = batch.lastOffset() + 1;
        }
        return next;
    }

    /** The key is valid only during the call. */
    private static void forEachKey(RecordBatch batch, BiConsumer<ByteBuf, Long> visitor) {
        if (batch.isControl()) {
            return;
        }
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf key = records.key();
                if (key != null) {
                    visitor.accept(key, records.offset());
                }
            }
        }
    }

    /** An emptied batch goes too: it could open a transaction whose marker the other replica has dropped. */
    private void retain(RecordBatch stored, Map<ByteBuf, Long> latest, ByteBuf output) {
        if (stored.isControl()) {
            output.writeBytes(stored.bytes());
            return;
        }
        RecordBatch batch = stored.isOld()
                ? UpConverter.ofStored(stored, Math.max(0, source.log().epochAt(stored.lastOffset())))
                : stored;
        ByteBuf filtered = BatchFilter.retain(
                batch, record -> latest.getOrDefault(record.key(), -1L) <= record.offset(), OptionalLong.empty());
        int count = RecordBatch.first(filtered).count();
        if (count > 0) {
            output.writeBytes(count == batch.count() ? stored.bytes() : filtered);
        }
        filtered.release();
    }
}
