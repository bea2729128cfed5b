package io.rookery.coordinator.transaction;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.TopicsImage;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import java.util.List;
import java.util.Optional;

/** One transaction's part of an AddPartitionsToTxn request, of any version. */
record PartitionAddition(AddPartitionsToTxnRequest.Transaction asked, int version, TopicsImage topics) {
    private static final int FIRST_WITH_FENCED = 2;
    private static final int FIRST_FROM_BROKERS = 4;
    private static final int FIRST_WITH_ABORTABLE = 5;

    static List<PartitionAddition> of(AddPartitionsToTxnRequest request, int version, TopicsImage topics) {
        List<AddPartitionsToTxnRequest.Transaction> parts = version >= FIRST_FROM_BROKERS
                ? request.transactions()
                : List.of(new AddPartitionsToTxnRequest.Transaction(
                        request.v3AndBelowTransactionalId(),
                        request.v3AndBelowProducerId(),
                        request.v3AndBelowProducerEpoch(),
                        false,
                        request.v3AndBelowTopics()));
        return parts.stream()
                .map(part -> new PartitionAddition(part, version, topics))
                .toList();
    }

    static AddPartitionsToTxnResponse response(List<AddPartitionsToTxnResponse.Transaction> parts, int version) {
        return version >= FIRST_FROM_BROKERS
                ? new AddPartitionsToTxnResponse(0, ErrorCode.NONE, parts, List.of())
                : new AddPartitionsToTxnResponse(
                        0, ErrorCode.NONE, List.of(), parts.get(0).topicResults());
    }

    /** One partition that is refused keeps all from being added. */
    boolean isPossible() {
        return partitions().stream()
                .allMatch(partition -> objectionTo(partition).isEmpty());
    }

    TransactionCommand command(boolean version2IsOn) {
        var producer = new ProducerIdAndEpoch(asked.producerId(), asked.producerEpoch());
        return asked.verifyOnly()
                ? new TransactionCommand.Verify(producer)
                : new TransactionCommand.Add(producer, partitions(), version >= FIRST_FROM_BROKERS && version2IsOn);
    }

    AddPartitionsToTxnResponse.Transaction answer(TransactionResult outcome) {
        return new AddPartitionsToTxnResponse.Transaction(
                asked.transactionalId(),
                asked.topics().stream()
                        .map(topic -> new AddPartitionsToTxnResponse.Topic(
                                topic.name(),
                                topic.partitions().stream()
                                        .map(index -> new AddPartitionsToTxnResponse.Partition(
                                                index, errorOf(new TopicPartition(topic.name(), index), outcome)))
                                        .toList()))
                        .toList(),
                outcome.reason());
    }

    private ErrorCode errorOf(TopicPartition partition, TransactionResult outcome) {
        TransactionState state = outcome.state();
        if (state == null) {
            return objectionTo(partition).orElseGet(() -> outcome.errorFor(version, FIRST_WITH_FENCED));
        }
        if (state.status() == TransactionStatus.ONGOING && state.partitions().contains(partition)) {
            return ErrorCode.NONE;
        }
        return version >= FIRST_WITH_ABORTABLE ? ErrorCode.TRANSACTION_ABORTABLE : ErrorCode.INVALID_TXN_STATE;
    }

    private Optional<ErrorCode> objectionTo(TopicPartition partition) {
        if (asked.verifyOnly()) {
            return Optional.empty();
        }
        if (isClosedToSender(partition.topic())) {
            return Optional.of(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        }
        return topics.named(partition.topic())
                        .filter(topic -> topic.has(partition.partition()))
                        .isEmpty()
                ? Optional.of(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
                : Optional.empty();
    }

    /** A group's coordinator adds its own partition; a producer reaches that one only through AddOffsetsToTxn. */
    private boolean isClosedToSender(String topic) {
        return topic.equals(TransactionCoordinator.TOPIC)
                || topic.equals(InternalTopics.PROGRESS)
                || topic.equals(InternalTopics.TRACE)
                || (topic.equals(TransactionCoordinator.OFFSETS_TOPIC) && version < FIRST_FROM_BROKERS);
    }

    private List<TopicPartition> partitions() {
        return asked.topics().stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> new TopicPartition(topic.name(), index)))
                .toList();
    }
}
