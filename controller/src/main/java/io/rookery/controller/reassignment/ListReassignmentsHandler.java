package io.rookery.controller.reassignment;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** Answers ListPartitionReassignments. A partition that is not being reassigned, or does not exist, is left out. */
public record ListReassignmentsHandler(ControllerContext context, ControllerChannelManager channelManager) {
    public static ListPartitionReassignmentsResponse refuse(ApiError error) {
        return new ListPartitionReassignmentsResponse(0, error.code(), error.message(), List.of(), false, List.of());
    }

    /**
     * The answer waits for the brokers. Otherwise a reassignment could be missing here while a broker still lists the old and
     * the new replicas together, which a tool would take for the partition's settled state.
     */
    public CompletionStage<ListPartitionReassignmentsResponse> handle(ListPartitionReassignmentsRequest request) {
        return list(request)
                .thenCompose(response ->
                        channelManager.applied(0, request.timeoutMs()).thenApply(done -> response));
    }

    private CompletionStage<ListPartitionReassignmentsResponse> list(ListPartitionReassignmentsRequest request) {
        return context.events()
                .submit(() -> completedFuture(new ListPartitionReassignmentsResponse(
                        0,
                        ErrorCode.NONE,
                        "",
                        Grouping.byTopic(
                                asked(request)
                                        .filter(ControlledPartition::isReassigning)
                                        .toList(),
                                partition -> partition.id().topic(),
                                (topic, reassigning) -> new ListPartitionReassignmentsResponse.Topic(
                                        topic,
                                        reassigning.stream()
                                                .map(ListReassignmentsHandler::describe)
                                                .toList())),
                        request.withHealing(),
                        request.withHealing()
                                ? List.copyOf(context.cluster().healingState().drained())
                                : List.of())));
    }

    private Stream<ControlledPartition> asked(ListPartitionReassignmentsRequest request) {
        List<ListPartitionReassignmentsRequest.Topic> topics = request.topics();
        if (topics == null) {
            return context.cluster().partitions().stream();
        }
        return topics.stream()
                .flatMap(topic ->
                        topic.partitionIndexes().stream().map(index -> new TopicPartition(topic.name(), index)))
                .distinct()
                .flatMap(id -> context.cluster().partition(id).stream());
    }

    private static ListPartitionReassignmentsResponse.Partition describe(ControlledPartition partition) {
        return new ListPartitionReassignmentsResponse.Partition(
                partition.id().partition(),
                partition.replicas(),
                partition.assignment().adding(),
                partition.assignment().removing());
    }
}
