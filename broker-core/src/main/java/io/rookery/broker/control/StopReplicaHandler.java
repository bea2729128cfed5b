package io.rookery.broker.control;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.StopReplicaCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops replicas, and deletes them if told to. The order names no topic id, so a log that it cannot mean is set aside. */
record StopReplicaHandler(
        ControlQueue queue, ReplicaManager replicas, LogManager logs, StoredTopics topics, StrayLogReconciler strays)
        implements Handler<StopReplicaRequest, StopReplicaResponse> {
    private static final Logger LOG = LoggerFactory.getLogger(StopReplicaHandler.class);

    Route route() {
        return Route.of(Api.STOP_REPLICA, StopReplicaRequest.class)
                .needsOnCluster(CLUSTER_ACTION, (request, error) -> new StopReplicaResponse(error.code(), List.of()))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<StopReplicaResponse> handle(Caller caller, StopReplicaRequest request) {
        return queue.command(
                new CommandOrder(caller, request.controllerEpoch(), request.brokerEpoch()),
                error -> new StopReplicaResponse(error, List.of()),
                () -> apply(orders(request)));
    }

    private CompletionStage<StopReplicaResponse> apply(List<StopReplicaCommand> orders) {
        List<String> losingLogs = orders.stream()
                .filter(order -> order.delete() && logs.find(order.id()).isPresent())
                .map(order -> order.id().topic())
                .distinct()
                .toList();
        Runnable requireNoRejection = queue.rejectionCheck();
        return topics.ids(losingLogs)
                .whenComplete((ids, failure) -> requireNoRejection.run())
                .thenApplyAsync(ids -> answer(stop(orders, ids)), queue.lane());
    }

    private Map<TopicPartition, ErrorCode> stop(List<StopReplicaCommand> orders, Map<String, Uuid> ids) {
        Map<Boolean, List<StopReplicaCommand>> byMistaken = orders.stream()
                .collect(Collectors.partitioningBy(order -> order.delete() && isForAnotherLog(order, ids)));
        List<TopicPartition> spared = byMistaken.getOrDefault(true, List.of()).stream()
                .map(StopReplicaCommand::id)
                .toList();
        if (!spared.isEmpty()) {
            LOG.warn(
                    "Setting aside {} logs, such as {}: the order to delete them is for another topic of that name, or an earlier state. See `rookery stray list`.",
                    spared.size(),
                    spared.get(0));
        }
        Map<TopicPartition, ErrorCode> outcomes =
                new LinkedHashMap<>(replicas.stop(byMistaken.getOrDefault(false, List.of())));
        outcomes.putAll(replicas.setAside(spared));
        if (orders.stream().anyMatch(StopReplicaCommand::delete)) {
            strays.sweepRemovals();
        }
        return outcomes;
    }

    // A replica that has a role refuses an order from an earlier epoch by itself.
    private boolean isForAnotherLog(StopReplicaCommand order, Map<String, Uuid> ids) {
        boolean hasRole = replicas.replicas().find(order.id()).isPresent();
        return logs.find(order.id())
                .filter(log -> (!log.topicId().isZero()
                                && !log.topicId()
                                        .equals(ids.getOrDefault(order.id().topic(), log.topicId())))
                        || (!hasRole && order.leaderEpoch() >= 0 && log.latestEpoch() > order.leaderEpoch()))
                .isPresent();
    }

    // Each version fills just one of the three lists.
    private static List<StopReplicaCommand> orders(StopReplicaRequest request) {
        List<StopReplicaCommand> orders = new ArrayList<>();
        for (var partition : request.ungroupedPartitions()) {
            orders.add(new StopReplicaCommand(
                    new TopicPartition(partition.topicName(), partition.partitionIndex()),
                    LeaderAndEpoch.NO_EPOCH,
                    request.deletePartitions()));
        }
        for (var topic : request.topics()) {
            topic.partitionIndexes()
                    .forEach(index -> orders.add(new StopReplicaCommand(
                            new TopicPartition(topic.name(), index),
                            LeaderAndEpoch.NO_EPOCH,
                            request.deletePartitions())));
        }
        for (var topic : request.topicStates()) {
            topic.partitionStates()
                    .forEach(partition -> orders.add(new StopReplicaCommand(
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
