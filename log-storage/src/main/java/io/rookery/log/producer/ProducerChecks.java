package io.rookery.log.producer;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;

/** The reasons for which a leader refuses a batch, given what it knows of the producer. */
final class ProducerChecks {
    private ProducerChecks() {}

    static void checkKnown(ProducerStateEntry producer, RecordBatch batch, ProducerRequirements requirements) {
        if (batch.producerEpoch() < producer.epoch()) {
            throw new ApiException(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "Producer %d sent epoch %d, which its epoch %d has fenced."
                            .formatted(batch.producerId(), batch.producerEpoch(), producer.epoch()));
        }
        if (batch.isControl()) {
            Marker.in(batch).ifPresent(marker -> checkMarker(producer, marker, requirements));
            return;
        }
        if (!producer.hasTransactionIn(batch.producerEpoch())) {
            checkNoMarkerSince(producer.lastBoundary(), batch, requirements);
        }
        if (requirements.fromClient()) {
            int last =
                    batch.producerEpoch() == producer.epoch() ? producer.last().lastSequence() : -1;
            int expected = RecordBatch.sequenceAfter(last, 1);
            if (RecordBatch.sequencePrecedes(expected, batch.baseSequence())) {
                requirements
                        .onGap()
                        .accept(new SequenceGap(expected, producer.last().lastOffset(), false));
            }
            checkSequence(batch, expected);
        }
        if (producer.transactionStart() != ProducerStateEntry.NO_TRANSACTION && !batch.isTransactional()) {
            throw new ApiException(
                    ErrorCode.INVALID_TXN_STATE,
                    "Producer %d has had a transaction open since offset %d, but wrote outside it."
                            .formatted(batch.producerId(), producer.transactionStart()));
        }
    }

    /** An unknown producer may have expired, so it may start anywhere, unless each of its transactions starts at 0. */
    static void checkUnknown(long lastExpiredBoundary, RecordBatch batch, ProducerRequirements requirements) {
        checkNoMarkerSince(lastExpiredBoundary, batch, requirements);
        if (!requirements.fromClient() || batch.baseSequence() == 0) {
            return;
        }
        requirements.onGap().accept(new SequenceGap(0, -1, !requirements.epochPerTransaction()));
        if (requirements.epochPerTransaction()) {
            checkSequence(batch, 0);
        }
    }

    private static void checkMarker(ProducerStateEntry producer, Marker marker, ProducerRequirements requirements) {
        // The last epoch cannot be raised, so its marker keeps it.
        if (requirements.epochPerTransaction()
                && producer.hasTransactionIn(marker.producerEpoch())
                && marker.producerEpoch() != Short.MAX_VALUE) {
            throw new ApiException(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "The marker is late: producer %d has begun its next transaction, in epoch %d."
                            .formatted(marker.producerId(), producer.epoch()));
        }
        if (marker.coordinatorEpoch() < producer.coordinatorEpoch()) {
            throw new ApiException(
                    ErrorCode.TRANSACTION_COORDINATOR_FENCED,
                    "The marker of producer %d has coordinator epoch %d, which epoch %d has fenced."
                            .formatted(marker.producerId(), marker.coordinatorEpoch(), producer.coordinatorEpoch()));
        }
    }

    private static void checkNoMarkerSince(long lastBoundary, RecordBatch batch, ProducerRequirements requirements) {
        if (lastBoundary >= requirements.verifiedAt()) {
            throw new ApiException(
                    ErrorCode.INVALID_TXN_STATE,
                    "The transaction of producer %d ended before this batch reached the log."
                            .formatted(batch.producerId()));
        }
    }

    private static void checkSequence(RecordBatch batch, int expected) {
        if (batch.baseSequence() != expected) {
            throw new ApiException(
                    ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "Producer %d sent sequence %d in epoch %d, but %d is next."
                            .formatted(batch.producerId(), batch.baseSequence(), batch.producerEpoch(), expected));
        }
    }
}
