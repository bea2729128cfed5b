package io.rookery.queues.leader;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.queues.state.DeliverableOffsets;
import io.rookery.selector.Selector;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A batch, and which of its offsets have a record for a group.
 *
 * @param present by offset delta; null if every offset has a record
 * @param matching those of them that pass the filter; null if every offset does
 * @param earliestExpiry the wall time at which the first of its records expires
 */
record ShareBatch(
        RecordBatch batch,
        @Nullable BitSet present,
        @Nullable BitSet matching,
        long earliestExpiry) implements DeliverableOffsets {
    /** Whether {@link #of} goes by the header alone. */
    static boolean needsNoWalk(RecordBatch batch, Optional<Selector> filter, Optional<RecordExpiry> expiry) {
        return filter.isEmpty() && expiry.isEmpty() && batch.isComplete() && !batch.isOld();
    }

    static ShareBatch of(RecordBatch batch, Optional<Selector> filter, Optional<RecordExpiry> expiry) {
        // Damage is no evidence that the group does not want a record. A member that gets the batch reports it.
        if (needsNoWalk(batch, filter, expiry) || !batch.hasValidChecksum()) {
            return new ShareBatch(batch, null, null, RecordExpiry.NEVER);
        }
        try (var records = RecordCursor.open(batch)) {
            var present = new BitSet();
            var matching = new BitSet();
            long earliestExpiry = RecordExpiry.NEVER;
            while (records.next()) {
                int delta = (int) (records.offset() - records.batch().baseOffset());
                present.set(delta);
                matching.set(delta, filter.isEmpty() || filter.get().matches(records));
                if (expiry.isPresent()) {
                    earliestExpiry = Math.min(earliestExpiry, expiry.get().expiryMillis(records));
                }
            }
            return new ShareBatch(records.batch(), present, matching, earliestExpiry);
        } catch (ApiException unreadable) {
            // A record too large to look into is no evidence that the group does not want it.
            return new ShareBatch(batch, null, null, RecordExpiry.NEVER);
        }
    }

    long firstOffset() {
        return batch.baseOffset();
    }

    @Override
    public long lastOffset() {
        return batch.lastOffset();
    }

    @Override
    public long nextDeliverable(long offset, boolean isNew) {
        BitSet offsets = isNew ? matching : present;
        if (offsets == null) {
            return offset;
        }
        int next = offsets.nextSetBit((int) (offset - firstOffset()));
        return next < 0 ? lastOffset() + 1 : firstOffset() + next;
    }

    @Override
    public long nextUndeliverable(long offset, boolean isNew) {
        BitSet offsets = isNew ? matching : present;
        return offsets == null
                ? lastOffset() + 1
                : firstOffset() + offsets.nextClearBit((int) (offset - firstOffset()));
    }
}
