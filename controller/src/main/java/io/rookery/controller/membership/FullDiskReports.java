package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * Acts on a broker's report of its replicas on full disks. Nothing is stored: a broker repeats its report for as long as
 * it has any, so a new controller soon knows them, and a replica that has caught up meanwhile soon takes over.
 */
record FullDiskReports(ControllerContext context, PartitionLeaders leaders) {
    /** Does nothing for a request without a report. */
    CompletionStage<Void> takeReport(AlterPartitionRequest request) {
        List<AlterPartitionRequest.FullTopic> report = request.fullReplicas();
        if (report == null) {
            return completedFuture(null);
        }
        Set<TopicPartition> full = new HashSet<>();
        report.forEach(topic -> topic.partitions().forEach(index -> full.add(new TopicPartition(topic.name(), index))));
        int broker = request.brokerId();
        List<ControlledPartition> held = context.cluster().partitionsOn(broker).stream()
                .filter(partition -> !partition.isDeleting())
                .toList();
        held.forEach(partition -> partition.noteDisk(broker, full.contains(partition.id())));
        return relieve(held)
                .thenComposeAsync(
                        done -> request.hasRoomAgain() ? retryOffline(broker, held) : completedFuture(null),
                        context.events());
    }

    private CompletionStage<Void> relieve(List<ControlledPartition> partitions) {
        return leaders.change(
                partitions.stream()
                        .filter(partition -> !partition.onFullDisks().isEmpty())
                        .toList(),
                partition -> partition
                        .state()
                        .flatMap(state -> context.election(partition).relieve(state, partition.onFullDisks())));
    }

    /** The broker has no failed directory, so these are the replicas that it had no room to create. */
    private CompletionStage<Void> retryOffline(int broker, List<ControlledPartition> held) {
        List<ControlledPartition> offline = held.stream()
                .filter(partition -> partition.phaseOf(broker) == ReplicaPhase.OFFLINE)
                .toList();
        if (offline.isEmpty() || context.cluster().isLeaving(broker)) {
            return completedFuture(null);
        }
        offline.forEach(partition -> {
            partition.replicaStateMachine().onBrokerStarted(broker);
            context.requestBatch().describe(partition);
        });
        return leaders.settle(offline);
    }
}
