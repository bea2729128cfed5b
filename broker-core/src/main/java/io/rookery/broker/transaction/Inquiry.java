package io.rookery.broker.transaction;

import io.rookery.broker.transaction.TransactionChecks.Question;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A question on its way to a coordinator, and its translation to and from AddPartitionsToTxn. */
record Inquiry(Question question, CompletableFuture<Map<TopicPartition, ErrorCode>> answer) {
    /** The response goes by transactional id, so no two of the inquiries may share one. */
    static AddPartitionsToTxnRequest request(Collection<Inquiry> inquiries) {
        return AddPartitionsToTxnRequest.builder()
                .transactions(inquiries.stream().map(Inquiry::transaction).toList())
                .build();
    }

    /** The response is null if none came. */
    static void settle(Collection<Inquiry> inquiries, @Nullable AddPartitionsToTxnResponse response) {
        if (response == null || response.errorCode() != ErrorCode.NONE) {
            // A producer can make nothing of a refusal that is meant for its broker.
            boolean denied = response != null && response.errorCode() == ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
            inquiries.forEach(inquiry -> inquiry.settle(
                    List.of(), denied ? ErrorCode.INVALID_TXN_STATE : ErrorCode.COORDINATOR_NOT_AVAILABLE));
            return;
        }
        Map<String, List<AddPartitionsToTxnResponse.Topic>> byId = new HashMap<>();
        response.resultsByTransaction().forEach(result -> byId.put(result.transactionalId(), result.topicResults()));
        for (Inquiry inquiry : inquiries) {
            inquiry.settle(
                    byId.getOrDefault(inquiry.question.transactionalId(), List.of()),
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

    private void settle(List<AddPartitionsToTxnResponse.Topic> results, ErrorCode otherwise) {
        Map<TopicPartition, ErrorCode> codes = new HashMap<>();
        question.partitions().forEach(id -> codes.put(id, otherwise));
        for (var topic : results) {
            for (var partition : topic.resultsByPartition()) {
                ErrorCode code = partition.partitionErrorCode();
                codes.replace(
                        new TopicPartition(topic.name(), partition.partitionIndex()),
                        code == ErrorCode.PRODUCER_FENCED ? ErrorCode.INVALID_PRODUCER_EPOCH : code);
            }
        }
        answer.complete(codes);
    }
}
