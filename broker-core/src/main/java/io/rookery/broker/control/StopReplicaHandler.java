package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.api.Caller;
import io.rookery.broker.api.Handler;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.StopOrder;
import io.rookery.replication.replica.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Stops replicas, and deletes them if told to. */
public record StopReplicaHandler(ControlQueue queue, ReplicaManager replicas)
        implements Handler<StopReplicaRequest, StopReplicaResponse> {
    @Override
    public CompletionStage<StopReplicaResponse> handle(Caller caller, StopReplicaRequest request) {
        return queue.command(
                new Postmark(caller, request.controllerEpoch(), request.brokerEpoch()),
                error -> new StopReplicaResponse(error, List.of()),
                () -> completedFuture(answer(replicas.stop(orders(request)))));
    }

    // Each version fills just one of the three lists.
    private static List<StopOrder> orders(StopReplicaRequest request) {
        List<StopOrder> orders = new ArrayList<>();
        for (var partition : request.ungroupedPartitions()) {
            orders.add(new StopOrder(
                    new TopicPartition(partition.topicName(), partition.partitionIndex()),
                    Term.NO_EPOCH,
                    request.deletePartitions()));
        }
        for (var topic : request.topics()) {
            topic.partitionIndexes()
                    .forEach(index -> orders.add(new StopOrder(
                            new TopicPartition(topic.name(), index), Term.NO_EPOCH, request.deletePartitions())));
        }
        for (var topic : request.topicStates()) {
            topic.partitionStates()
                    .forEach(partition -> orders.add(new StopOrder(
                            new TopicPartition(topic.topicName(), partition.partitionIndex()),
                            partition.leaderEpoch(),
                            partition.deletePartition())));
        }
        return orders;
    }

    private static StopReplicaResponse answer(Map<TopicPartition, ErrorCode> outcomes) {
        List<StopReplicaResponse.Partition> partitions = new ArrayList<>();
        outcomes.forEach(
                (id, error) -> partitions.add(new StopReplicaResponse.Partition(id.topic(), id.partition(), error)));
        return new StopReplicaResponse(ErrorCode.NONE, partitions);
    }
}
