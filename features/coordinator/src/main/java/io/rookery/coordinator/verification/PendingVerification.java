package io.rookery.coordinator.verification;

import io.rookery.api.coordinator.TransactionChecks.Question;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A question on its way to a coordinator, and its translation to and from AddPartitionsToTxn. */
record PendingVerification(Question question, CompletableFuture<Map<TopicPartition, ApiError>> answer) {
    /** The response goes by transactional id, so no two of the verifications may share one. */
    static AddPartitionsToTxnRequest request(Collection<PendingVerification> verifications) {
        return AddPartitionsToTxnRequest.builder()
                .transactions(verifications.stream()
                        .map(PendingVerification::transaction)
                        .toList())
                .build();
    }

    /** The response is null if none came. */
    static void settle(Collection<PendingVerification> verifications, @Nullable AddPartitionsToTxnResponse response) {
        if (response == null || response.errorCode() != ErrorCode.NONE) {
            // A producer can make nothing of a refusal that is meant for its broker.
            boolean denied = response != null && response.errorCode() == ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
            verifications.forEach(verification -> verification.settle(
                    AddPartitionsToTxnResponse.Transaction.DEFAULT,
                    denied ? ErrorCode.INVALID_TXN_STATE : ErrorCode.COORDINATOR_NOT_AVAILABLE));
            return;
        }
        Map<String, AddPartitionsToTxnResponse.Transaction> byId = new HashMap<>();
        response.resultsByTransaction().forEach(result -> byId.put(result.transactionalId(), result));
        for (PendingVerification verification : verifications) {
            verification.settle(
                    byId.getOrDefault(
                            verification.question.transactionalId(), AddPartitionsToTxnResponse.Transaction.DEFAULT),
                    ErrorCode.COORDINATOR_NOT_AVAILABLE);
        }
    }

    private AddPartitionsToTxnRequest.Transaction transaction() {
        return new AddPartitionsToTxnRequest.Transaction(
                question.transactionalId(),
                question.producerId(),
                question.producerEpoch(),
                !question.adds(),
                Grouping.byTopic(
                        question.partitions(),
                        TopicPartition::topic,
                        (topic, ids) -> new AddPartitionsToTxnRequest.Topic(
                                topic,
                                ids.stream().map(TopicPartition::partition).toList())));
    }

    private void settle(AddPartitionsToTxnResponse.Transaction result, ErrorCode otherwise) {
        Map<TopicPartition, ApiError> codes = new HashMap<>();
        question.partitions().forEach(id -> codes.put(id, new ApiError(otherwise, null)));
        for (var topic : result.topicResults()) {
            for (var partition : topic.resultsByPartition()) {
                ErrorCode code = partition.partitionErrorCode();
                codes.replace(
                        new TopicPartition(topic.name(), partition.partitionIndex()),
                        new ApiError(
                                code == ErrorCode.PRODUCER_FENCED ? ErrorCode.INVALID_PRODUCER_EPOCH : code,
                                result.refusalReason()));
            }
        }
        answer.complete(codes);
    }
}
