package io.rookery.broker.produce;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.log.Log;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Lets a transaction into a partition only if its coordinator will end it there. Without that, a delayed batch could
 * hold the last stable offset for good.
 *
 * @param verifies whether the first writes of clients that add their partitions themselves are checked
 */
record TransactionVerifier(Replicas replicas, TransactionChecks checks, BooleanSupplier verifies) {
    private static final int FIRST_VERSION_WITH_ABORTABLE_ERROR = 11;
    private static final int FIRST_VERSION_THAT_ADDS = 12;

    /** Completes, never exceptionally, once each of a request's transactional batches is admitted or rejected. */
    CompletableFuture<?> verify(RequestContext call, String transactionalId, List<PartitionProduce> transactional) {
        boolean adds = call.version() >= FIRST_VERSION_THAT_ADDS;
        if (transactional.isEmpty() || !(adds || verifies.getAsBoolean())) {
            return completedFuture(null);
        }
        RecordBatch model = transactional.get(0).batch();
        List<PartitionProduce> first = new ArrayList<>();
        for (PartitionProduce partition : transactional) {
            try {
                requireSameProducer(model, partition.batch());
                if (admit(partition, adds)) {
                    first.add(partition);
                }
            } catch (ApiException refusal) {
                partition.reject(refusal);
            }
        }
        if (first.isEmpty()) {
            return completedFuture(null);
        }
        List<TopicPartition> ids =
                first.stream().map(PartitionProduce::id).distinct().toList();
        return checks.ask(new TransactionChecks.Question(
                        transactionalId, model.producerId(), model.producerEpoch(), ids, adds))
                .thenAccept(answers -> rejectRefused(first, answers, call.version()))
                .toCompletableFuture();
    }

    /** Binds the batch to the log as it is now, and returns whether the coordinator must be asked. */
    private boolean admit(PartitionProduce partition, boolean adds) {
        Replica replica = replicas.get(partition.id());
        LeaderAndEpoch term = replica.requireLeader(LeaderAndEpoch.NO_EPOCH);
        Log log = replica.log();
        // Before the look at the producer, so that no marker can slip in between the two.
        partition.admit(
                adds
                        ? ProducerRequirements.CLIENT_WITH_EPOCH_PER_TRANSACTION
                        : ProducerRequirements.verifiedAt(log.endOffset()),
                term.epoch());
        return log.wouldOpenTransaction(
                partition.batch().producerId(), partition.batch().producerEpoch());
    }

    private static void requireSameProducer(RecordBatch model, RecordBatch batch) {
        if (batch.producerId() != model.producerId() || batch.producerEpoch() != model.producerEpoch()) {
            throw new ApiException(
                    ErrorCode.INVALID_PRODUCER_ID_MAPPING,
                    "The transactional batches of one request must have one producer id and epoch.");
        }
    }

    private static void rejectRefused(
            List<PartitionProduce> asked, Map<TopicPartition, ApiError> answers, int version) {
        for (PartitionProduce partition : asked) {
            ApiError answer = requireNonNull(answers.get(partition.id()));
            if (answer.isFailure()) {
                partition.reject(
                        answer.message() == null
                                ? refusal(answer.code(), version)
                                : new ApiException(answer.code(), answer.message()));
            }
        }
    }

    private static ApiException refusal(ErrorCode code, int version) {
        return switch (code) {
            case TRANSACTION_ABORTABLE, INVALID_TXN_STATE ->
                new ApiException(
                        version >= FIRST_VERSION_WITH_ABORTABLE_ERROR ? code : ErrorCode.INVALID_TXN_STATE,
                        "The partition is not in an open transaction of this producer. Abort the transaction.");
            case INVALID_PRODUCER_EPOCH ->
                new ApiException(
                        code,
                        "The producer's epoch is over: its transaction has ended or timed out, or another producer has"
                                + " taken its transactional id.");
            case CONCURRENT_TRANSACTIONS ->
                new ApiException(
                        version >= FIRST_VERSION_THAT_ADDS ? code : ErrorCode.NOT_ENOUGH_REPLICAS,
                        "The producer's previous transaction is still ending. Send the batch again.");
            // Not every client resends a batch on a coordinator's errors, but all do on this one.
            case COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS, NOT_COORDINATOR, OPERATION_NOT_ATTEMPTED ->
                new ApiException(
                        ErrorCode.NOT_ENOUGH_REPLICAS,
                        "The transaction's coordinator could not be asked (" + code + "). Send the batch again.");
            default -> new ApiException(code, "The transaction's coordinator refused the write with " + code + ".");
        };
    }
}
