package io.rookery.broker.produce;

import io.rookery.log.producer.SequenceGap;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps a connection's batches in order through retriable errors. Once a batch is refused, those that the client sent
 * behind it are refused too; otherwise they would be stored before its retry.
 */
final class RetriableRefusals {
    // A client may name any number of partitions that do not exist.
    private static final int LIMIT = 10_000;

    /** Every client sends a batch again after this error, and keeps its producer epoch. */
    private static final ErrorCode SEND_AGAIN = ErrorCode.NOT_ENOUGH_REPLICAS;

    private final SequenceGaps gaps;
    private final Map<TopicPartition, Long> lastRefusedRequest = new HashMap<>(0);

    RetriableRefusals(SequenceGaps gaps) {
        this.gaps = gaps;
    }

    /** Throws if the client sent this batch before it could hear that an earlier one was refused. */
    void requireInTurn(RequestContext call, Supplier<TopicPartition> partition, RecordBatch batch) {
        if (lastRefusedRequest.isEmpty()) {
            return;
        }
        TopicPartition id = partition.get();
        Long refused = lastRefusedRequest.get(id);
        if (refused == null) {
            return;
        }
        if (refused < call.repliesSent()) {
            lastRefusedRequest.remove(id);
            return;
        }
        noteSequence(id, batch);
        throw new Overtaking("An earlier batch for this partition was refused. Send them again in order.");
    }

    /** Throws if the producer is about to send the missing batches again, on this connection or another. */
    void requireNoRetryDue(TopicPartition id, Replica replica, RecordBatch batch, SequenceGap gap) {
        if (gaps.awaitsRetry(id, batch, gap, replica.term().epoch(), replica.termStart())) {
            throw new Overtaking(
                    "Producer %d sent sequence %d, but earlier batches are missing. Send them again in order."
                            .formatted(batch.producerId(), batch.baseSequence()));
        }
    }

    void refused(RequestContext call, TopicPartition id, RecordBatch batch, ApiException refusal) {
        // A batch refused only for its place starts no new wait, or a steady pipeline might never get through.
        if (!refusal.code().isRetriable() || refusal instanceof Overtaking) {
            return;
        }
        noteSequence(id, batch);
        if (lastRefusedRequest.size() < LIMIT || lastRefusedRequest.containsKey(id)) {
            lastRefusedRequest.put(id, call.number());
        }
    }

    private void noteSequence(TopicPartition id, RecordBatch batch) {
        if (batch.hasProducer() && batch.baseSequence() >= 0) {
            gaps.refused(id, batch);
        }
    }

    private static final class Overtaking extends ApiException {
        private static final long serialVersionUID = 1;

        Overtaking(String message) {
            super(SEND_AGAIN, message);
        }
    }
}
