package io.rookery.replication.read;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.LogRead;
import io.rookery.log.cleaner.TransactionOutcomes;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The batches of a stretch of offsets. They are the reader's own copy on the heap, so nothing is to be released, and
 * they can be kept. Every offset from {@code fromOffset} to below {@code nextOffset} that has no record here was
 * compacted away or has expired.
 *
 * @param batches in order; the first may begin below {@code fromOffset}
 * @param nextOffset where to read on; equal to {@code fromOffset} if there was nothing to read
 * @param more whether another read would have found more at once
 * @param expiredRecords how many visible records, from {@code fromOffset} on, were left out as expired
 */
public record ReplicaRead(
        List<ReadBatch> batches, long fromOffset, long nextOffset, boolean more, long expiredRecords) {
    /** Waits for the disk unless the batches are recent. The caller still releases them. */
    public static ReplicaRead copyOf(LogRead read, long fromOffset, boolean isCommitted) {
        ByteBuf copy = Unpooled.buffer(read.records().sizeInBytes());
        try {
            read.records().copyTo(copy);
        } catch (UncheckedIOException failure) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR, "The records cannot be read: " + failure.getMessage());
        }
        var outcomes = new TransactionOutcomes(read.aborts());
        List<ReadBatch> batches = new ArrayList<>();
        long nextOffset = fromOffset;
        for (RecordBatch batch : RecordBatch.allIn(copy)) {
            batches.add(new ReadBatch(batch, kindOf(batch, outcomes, isCommitted)));
            nextOffset = batch.lastOffset() + 1;
        }
        return new ReplicaRead(batches, fromOffset, nextOffset, read.more(), 0);
    }

    private static ReadBatch.Kind kindOf(RecordBatch batch, TransactionOutcomes outcomes, boolean isCommitted) {
        if (batch.isControl()) {
            return ReadBatch.Kind.CONTROL;
        }
        if (batch.isTransactional() && !isCommitted) {
            return ReadBatch.Kind.UNDECIDED;
        }
        return outcomes.abortOf(batch).isPresent() ? ReadBatch.Kind.ABORTED : ReadBatch.Kind.COMMITTED;
    }

    /** Whether {@link #forEachRecord} may run on an event loop, as far as decompression goes. */
    public boolean isCheapToWalk() {
        return RecordBatch.areCheapToRead(batches.stream()
                .filter(ReadBatch::isVisible)
                .map(ReadBatch::batch)
                .toList());
    }

    /**
     * Shows the records that a consumer would be handed: from {@code fromOffset} on, without markers and aborted ones.
     * The visitor must not move the cursor. A record that cannot be read is an {@link ApiException}.
     */
    public void forEachRecord(Consumer<RecordCursor> visitor) {
        for (ReadBatch read : batches) {
            if (read.isVisible()) {
                try (var records = RecordCursor.open(read.batch())) {
                    while (records.next()) {
                        if (records.offset() >= fromOffset) {
                            visitor.accept(records);
                        }
                    }
                }
            }
        }
    }

    /** Decompresses every visible batch, so it belongs off the event loops. */
    public ReplicaRead withoutExpired(RecordExpiry expiry, long nowMillis) {
        var filter = new ExpiryFilter(expiry, fromOffset, nowMillis);
        List<ReadBatch> kept = new ArrayList<>();
        for (ReadBatch read : batches) {
            if (read.isVisible()) {
                filter.unexpired(read.batch()).ifPresent(rest -> kept.add(new ReadBatch(rest, read.kind())));
            } else {
                kept.add(read);
            }
        }
        return new ReplicaRead(kept, fromOffset, nextOffset, more, expiredRecords + filter.expiredRecords());
    }
}
