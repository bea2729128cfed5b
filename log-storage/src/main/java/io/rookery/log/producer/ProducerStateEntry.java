package io.rookery.log.producer;

import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One producer's epoch and latest batches. */
final class ProducerStateEntry {
    static final long NO_TRANSACTION = -1;
    private static final long NOT_IDLE = Long.MAX_VALUE;

    /**
     * A producer has up to five batches in flight. With one more, a truncation of all five still leaves its place in
     * the sequence, and need not read the log.
     */
    private static final int REMEMBERED = 6;

    /** Oldest first. */
    private final List<ProducerBatch> batches = new ArrayList<>(2);

    private short epoch;
    private long lastTimestamp;
    /** By the broker's clock, the first check after its last batch. Timestamps are the producer's to choose. */
    private long idleSinceMillis = NOT_IDLE;

    private int coordinatorEpoch = -1;
    private long transactionStart = NO_TRANSACTION;
    /**
     * The last batch that changed the epoch, or began or ended a transaction. A truncation at or below it would
     * undo more than {@link #batches} tells.
     */
    private long lastBoundary = -1;
    /** Whether the log holds no batch of this producer from before those remembered. */
    private boolean isWhole;

    ProducerStateEntry(short epoch, boolean isWhole) {
        this.epoch = epoch;
        this.isWhole = isWhole;
    }

    short epoch() {
        return epoch;
    }

    long lastTimestamp() {
        return lastTimestamp;
    }

    long idleSinceMillis() {
        return idleSinceMillis;
    }

    int coordinatorEpoch() {
        return coordinatorEpoch;
    }

    long transactionStart() {
        return transactionStart;
    }

    long lastBoundary() {
        return lastBoundary;
    }

    List<ProducerBatch> batches() {
        return batches;
    }

    /** Notes that a periodic check has seen it. */
    void noteIdleAt(long nowMillis) {
        idleSinceMillis = Math.min(idleSinceMillis, nowMillis);
    }

    void noteBoundary(long offset) {
        lastBoundary = Math.max(lastBoundary, offset);
    }

    /** Takes up its next entry in a snapshot. */
    void restore(ProducerBatch batch, int storedCoordinatorEpoch, long storedTransactionStart, long snapshotOffset) {
        if (batch.lastOffset() >= 0) {
            remember(batch);
        }
        lastTimestamp = batch.timestamp();
        coordinatorEpoch = storedCoordinatorEpoch;
        transactionStart = storedTransactionStart;
        // A snapshot does not say where a transaction last ended.
        boolean transactional = coordinatorEpoch >= 0 || transactionStart != NO_TRANSACTION;
        lastBoundary = transactional || batches.isEmpty() ? snapshotOffset - 1 : -1;
    }

    ProducerStateEntry copy() {
        var copy = new ProducerStateEntry(epoch, isWhole);
        copy.batches.addAll(batches);
        copy.lastTimestamp = lastTimestamp;
        copy.idleSinceMillis = idleSinceMillis;
        copy.coordinatorEpoch = coordinatorEpoch;
        copy.transactionStart = transactionStart;
        copy.lastBoundary = lastBoundary;
        return copy;
    }

    ProducerSummary summary(long id, long batchesBelow) {
        ProducerBatch last = batches.stream()
                .filter(batch -> batch.lastOffset() < batchesBelow)
                .reduce(ProducerBatch.NONE, (earlier, later) -> later);
        return new ProducerSummary(
                id, epoch, last.lastSequence(), last.lastOffset(), lastTimestamp, coordinatorEpoch, transactionStart);
    }

    boolean hasTransactionIn(short askedEpoch) {
        return transactionStart != NO_TRANSACTION && epoch == askedEpoch;
    }

    ProducerBatch last() {
        return batches.isEmpty() ? ProducerBatch.NONE : batches.get(batches.size() - 1);
    }

    @Nullable
    ProducerBatch firstAppendOf(RecordBatch batch) {
        if (batch.producerEpoch() == epoch) {
            for (int index = batches.size() - 1; index >= 0; index--) {
                ProducerBatch known = batches.get(index);
                if (known.lastSequence() == batch.lastSequence() && known.offsetDelta() == batch.lastOffsetDelta()) {
                    return known;
                }
            }
        }
        return null;
    }

    void track(RecordBatch batch) {
        if (batch.producerEpoch() != epoch) {
            epoch = batch.producerEpoch();
            batches.clear();
            isWhole = false;
            lastBoundary = batch.lastOffset();
        }
        lastTimestamp = batch.maxTimestamp();
        idleSinceMillis = NOT_IDLE;
        if (batch.isControl()) {
            coordinatorEpoch = Marker.in(batch).map(Marker::coordinatorEpoch).orElse(coordinatorEpoch);
            transactionStart = NO_TRANSACTION;
            lastBoundary = batch.lastOffset();
            return;
        }
        if (batch.isTransactional() && transactionStart == NO_TRANSACTION) {
            transactionStart = batch.baseOffset();
            lastBoundary = batch.lastOffset();
        }
        remember(new ProducerBatch(batch.lastSequence(), batch.lastOffset(), batch.lastOffsetDelta(), lastTimestamp));
    }

    private void remember(ProducerBatch batch) {
        if (batches.size() == REMEMBERED) {
            batches.remove(0);
            isWhole = false;
        }
        batches.add(batch);
    }

    /** Forgets the batches from the offset on; false if only the log can tell what was known before them. */
    boolean rollBackTo(long offset) {
        if (lastBoundary >= offset) {
            return false;
        }
        if (!batches.removeIf(batch -> batch.lastOffset() >= offset)) {
            return true;
        }
        lastTimestamp = last().timestamp();
        return isWhole || !batches.isEmpty();
    }
}
