package io.rookery.log.producer;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One producer's epoch and latest batches. */
final class Producer {
    static final long NO_TRANSACTION = -1;

    /**
     * A producer has up to five batches in flight. With one more, a truncation of all five still leaves its place in
     * the sequence, and need not read the log.
     */
    private static final int REMEMBERED = 6;

    /** Oldest first. */
    final List<ProducerBatch> batches = new ArrayList<>(2);

    short epoch;
    long lastTimestamp;
    int coordinatorEpoch = -1;
    long transactionStart = NO_TRANSACTION;
    /** A truncation at or below this offset would undo more than {@link #batches} tells. */
    long lastTurn = -1;
    /** Whether the log holds no batch of this producer from before those remembered. */
    boolean isWhole;

    Producer(short epoch, boolean isWhole) {
        this.epoch = epoch;
        this.isWhole = isWhole;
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

    void check(RecordBatch batch) {
        if (batch.producerEpoch() < epoch) {
            throw new ApiException(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "Producer %d sent epoch %d, which its epoch %d has fenced."
                            .formatted(batch.producerId(), batch.producerEpoch(), epoch));
        }
        int expected = batch.producerEpoch() == epoch ? RecordBatch.sequenceAfter(last().lastSequence(), 1) : 0;
        if (batch.baseSequence() != expected && !batch.isControl()) {
            throw new ApiException(
                    ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "Producer %d sent sequence %d in epoch %d, but %d is next."
                            .formatted(batch.producerId(), batch.baseSequence(), batch.producerEpoch(), expected));
        }
        if (transactionStart != NO_TRANSACTION && !batch.isTransactional()) {
            throw new ApiException(
                    ErrorCode.INVALID_TXN_STATE,
                    "Producer %d has had a transaction open since offset %d, but wrote outside it."
                            .formatted(batch.producerId(), transactionStart));
        }
    }

    void track(RecordBatch batch) {
        if (batch.producerEpoch() != epoch) {
            epoch = batch.producerEpoch();
            batches.clear();
            isWhole = false;
            lastTurn = batch.lastOffset();
        }
        lastTimestamp = batch.maxTimestamp();
        if (batch.isControl()) {
            transactionStart = NO_TRANSACTION;
            lastTurn = batch.lastOffset();
            return;
        }
        if (batch.isTransactional() && transactionStart == NO_TRANSACTION) {
            transactionStart = batch.baseOffset();
            lastTurn = batch.lastOffset();
        }
        remember(new ProducerBatch(batch.lastSequence(), batch.lastOffset(), batch.lastOffsetDelta(), lastTimestamp));
    }

    void remember(ProducerBatch batch) {
        if (batches.size() == REMEMBERED) {
            batches.remove(0);
            isWhole = false;
        }
        batches.add(batch);
    }

    /** Forgets the batches from the offset on; false if only the log can tell what was known before them. */
    boolean rollBackTo(long offset) {
        if (lastTurn >= offset) {
            return false;
        }
        if (!batches.removeIf(batch -> batch.lastOffset() >= offset)) {
            return true;
        }
        lastTimestamp = last().timestamp();
        return isWhole || !batches.isEmpty();
    }
}
