package io.rookery.console.survey;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A partition that is being reassigned. */
public record RunningReassignment(String topic, int partition, List<Integer> adding, List<Integer> removing) {
    /** Empty if the controller does not answer. */
    public static CompletionStage<Optional<List<RunningReassignment>>> running(ClusterQueries queries) {
        return queries.ask(queries.metadata().snapshot().controllerId(), ListPartitionReassignmentsRequest.DEFAULT, 0)
                .thenApply(answer -> answer.filter(list -> list.errorCode() == ErrorCode.NONE)
                        .map(RunningReassignment::read));
    }

    public static List<RunningReassignment> read(ListPartitionReassignmentsResponse list) {
        return list.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(move -> new RunningReassignment(
                                topic.name(), move.partitionIndex(), move.addingReplicas(), move.removingReplicas())))
                .toList();
    }
}
