package io.rookery.api.coordinator;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Asks a transaction's coordinator before a partition takes its first write. A write that the coordinator does not know
 * of would never get a marker. Any thread may ask.
 */
public interface TransactionChecks {
    /**
     * What one request wants to write.
     *
     * @param adds whether the write itself adds the partitions, as in transaction version 2
     */
    record Question(
            String transactionalId,
            long producerId,
            short producerEpoch,
            List<TopicPartition> partitions,
            boolean adds) {}

    /**
     * Completes, never exceptionally, with the coordinator's code for each partition. It is COORDINATOR_NOT_AVAILABLE
     * if no answer came, INVALID_PRODUCER_EPOCH for a fenced producer, and TRANSACTION_ABORTABLE or INVALID_TXN_STATE
     * for a partition that is not in the transaction. Only a transaction that has timed out comes with a message.
     */
    CompletionStage<Map<TopicPartition, ApiError>> ask(Question question);
}
