package io.rookery.coordinator.marker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends markers to this broker's replicas, all at once, and waits for the followers. */
public record LocalMarkerWriter(CoordinatorHost host, PartitionMarkers.ForOffsets offsets) implements PartitionMarkers {
    private static final Logger LOG = LoggerFactory.getLogger(LocalMarkerWriter.class);
    private static final int FIRST_VERSION_THAT_RAISES_EPOCHS = 2;

    @Override
    public CompletionStage<WriteTxnMarkersResponse> write(WriteTxnMarkersRequest request) {
        return Stages.all(request.markers().stream().map(this::write).toList()).thenApply(LocalMarkerWriter::response);
    }

    /** Kafka reads only the last entry of each producer, and would wait for ever for the partitions in the others. */
    private static WriteTxnMarkersResponse response(List<WriteTxnMarkersResponse.Marker> results) {
        Map<Long, List<WriteTxnMarkersResponse.Topic>> byProducer = new LinkedHashMap<>();
        for (WriteTxnMarkersResponse.Marker result : results) {
            byProducer
                    .computeIfAbsent(result.producerId(), id -> new ArrayList<>())
                    .addAll(result.topics());
        }
        return new WriteTxnMarkersResponse(byProducer.entrySet().stream()
                .map(entry -> new WriteTxnMarkersResponse.Marker(entry.getKey(), entry.getValue()))
                .toList());
    }

    private CompletionStage<WriteTxnMarkersResponse.Marker> write(WriteTxnMarkersRequest.Marker asked) {
        var marker = new Marker(
                asked.producerId(), asked.producerEpoch(), asked.coordinatorEpoch(), asked.transactionResult());
        boolean raisesEpoch = asked.transactionVersion() >= FIRST_VERSION_THAT_RAISES_EPOCHS;
        return Stages.all(asked.topics().stream()
                        .map(topic -> write(topic, marker, raisesEpoch))
                        .toList())
                .thenApply(topics -> new WriteTxnMarkersResponse.Marker(asked.producerId(), topics));
    }

    private CompletionStage<WriteTxnMarkersResponse.Topic> write(
            WriteTxnMarkersRequest.Topic topic, Marker marker, boolean raisesEpoch) {
        return Stages.all(topic.partitionIndexes().stream()
                        .map(index -> write(new TopicPartition(topic.name(), index), marker, raisesEpoch)
                                .thenApply(error -> new WriteTxnMarkersResponse.Partition(index, error)))
                        .toList())
                .thenApply(partitions -> new WriteTxnMarkersResponse.Topic(topic.name(), partitions));
    }

    private CompletionStage<ErrorCode> write(TopicPartition id, Marker marker, boolean raisesEpoch) {
        if (marker.producerId() < 0 || marker.producerEpoch() < 0) {
            return completedFuture(ErrorCode.INVALID_REQUEST);
        }
        CompletionStage<ErrorCode> outcome =
                switch (id.topic()) {
                    case InternalTopics.OFFSETS -> offsets.write(id.partition(), marker, raisesEpoch);
                    // No transaction can write there, so none is open. A refusal would only keep this one from ending.
                    case InternalTopics.TRANSACTIONS, InternalTopics.PROGRESS -> completedFuture(ErrorCode.NONE);
                    default -> host.writeMarker(id, marker, raisesEpoch);
                };
        return outcome.handle(
                (code, failure) -> forCoordinator(failure == null ? code : codeOf(Stages.cause(failure))));
    }

    /** Kafka's coordinator stops at a code that it does not expect, such as a group coordinator's, and hangs. */
    private static ErrorCode forCoordinator(ErrorCode code) {
        return switch (code) {
            case NONE,
                    INVALID_PRODUCER_EPOCH,
                    TRANSACTION_COORDINATOR_FENCED,
                    UNKNOWN_TOPIC_OR_PARTITION,
                    NOT_ENOUGH_REPLICAS,
                    NOT_ENOUGH_REPLICAS_AFTER_APPEND,
                    REQUEST_TIMED_OUT,
                    KAFKA_STORAGE_ERROR -> code;
            default -> ErrorCode.NOT_LEADER_OR_FOLLOWER;
        };
    }

    private static ErrorCode codeOf(Throwable failure) {
        if (failure instanceof ApiException refusal) {
            return refusal.code();
        }
        LOG.error("Could not write a transaction's marker", failure);
        return ErrorCode.UNKNOWN_SERVER_ERROR;
    }
}
