package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.Handovers;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionRequest;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * Acts on a broker's report of its impaired replicas. Nothing is stored: a broker repeats its report for as long as
 * it has any, so a new controller soon knows them.
 */
record ImpairmentReports(ControllerContext context, PartitionLeaders leaders, Handovers handovers) {
    /** Does nothing for a request without a report, or with one that a later one has overtaken. */
    CompletionStage<Void> takeReport(AlterPartitionRequest request) {
        List<AlterPartitionRequest.ImpairedTopic> report = request.impairedReplicas();
        if (report == null
                || !context.cluster().noteReport(request.brokerId(), request.brokerEpoch(), request.reportNumber())) {
            return completedFuture(null);
        }
        Map<TopicPartition, Set<Impairment>> reasons = new HashMap<>();
        for (AlterPartitionRequest.ImpairedTopic topic : report) {
            for (int index : topic.partitions()) {
                Impairment.of(topic.reason())
                        .ifPresent(reason -> reasons.computeIfAbsent(
                                        new TopicPartition(topic.name(), index), id -> EnumSet.noneOf(Impairment.class))
                                .add(reason));
            }
        }
        int broker = request.brokerId();
        List<ControlledPartition> held = context.cluster().partitionsOn(broker).stream()
                .filter(partition -> !partition.isDeleting())
                .toList();
        for (ControlledPartition partition : held) {
            boolean changed = partition.noteImpairments(broker, reasons.getOrDefault(partition.id(), Set.of()));
            if (changed && partition.isReassigning()) {
                // Its reassignment may have waited for this replica to be mended.
                context.requestBatch().describe(partition);
            }
        }
        return handovers
                .relieve(held)
                .thenComposeAsync(
                        done -> request.hasRoomAgain() ? retryOffline(broker, held) : completedFuture(null),
                        context.events());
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
