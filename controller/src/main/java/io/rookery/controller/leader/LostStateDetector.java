package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.delivery.LogInventory;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.PartitionStateStore;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a new partition from one whose state node is lost, before it gets its first state. Taken for new, the second
 * would start again at leader epoch 0, and might be led by an empty replica.
 */
final class LostStateDetector {
    private static final Logger LOG = LoggerFactory.getLogger(LostStateDetector.class);
    private static final long RETRY_MILLIS = 1000;

    private final ControllerContext context;
    private final ControllerChannelManager channelManager;
    private final PartitionStateStore states;
    private final Function<List<ControlledPartition>, CompletionStage<Void>> settle;
    private final Set<ControlledPartition> underWay = new HashSet<>();
    // Those of which some partition has lost its state.
    private final Set<Uuid> servedTopics = new HashSet<>();

    LostStateDetector(
            ControllerContext context,
            ControllerChannelManager channelManager,
            PartitionStateStore states,
            Function<List<ControlledPartition>, CompletionStage<Void>> settle) {
        this.context = context;
        this.channelManager = channelManager;
        this.states = states;
        this.settle = settle;
    }

    /** Asks the replicas of those partitions that need it. The answers come as a later event, which settles them. */
    void investigate(List<ControlledPartition> candidates) {
        context.events().checkOwner();
        List<ControlledPartition> partitions = candidates.stream()
                .filter(partition -> isInDoubt(partition) && !underWay.contains(partition))
                .toList();
        if (partitions.isEmpty()) {
            return;
        }
        underWay.addAll(partitions);
        Map<TopicPartition, List<Integer>> replicas = new LinkedHashMap<>();
        partitions.forEach(partition -> replicas.put(partition.id(), partition.replicas()));
        LogInventory.take(replicas, channelManager)
                .thenAccept(inventory -> context.events().submit(() -> conclude(partitions, inventory)));
    }

    private CompletionStage<Void> conclude(List<ControlledPartition> asked, LogInventory inventory) {
        context.events().checkOwner();
        Map<Boolean, List<ControlledPartition>> byAnswered = asked.stream()
                .collect(Collectors.partitioningBy(
                        partition -> partition.replicas().stream().anyMatch(inventory::hasAnswered)));
        List<ControlledPartition> answered = byAnswered.getOrDefault(true, List.of());
        List<ControlledPartition> unanswered = byAnswered.getOrDefault(false, List.of());
        asked.forEach(underWay::remove);
        answered.stream()
                .filter(partition -> highestEpoch(partition, inventory).isPresent())
                .forEach(partition -> servedTopics.add(partition.topicId()));
        if (!unanswered.isEmpty()) {
            context.events().submitAfter(RETRY_MILLIS, () -> {
                investigate(unanswered);
                return completedFuture(null);
            });
        }
        return states.haveNodes(answered.stream().map(ControlledPartition::id).toList())
                .thenComposeAsync(
                        haveNodes -> {
                            for (int index = 0; index < answered.size(); index++) {
                                decide(answered.get(index), haveNodes.get(index), inventory);
                            }
                            return settle.apply(answered);
                        },
                        context.events());
    }

    private void decide(ControlledPartition partition, boolean hasNode, LogInventory inventory) {
        OptionalInt highest = highestEpoch(partition, inventory);
        // The replicas that have answered may have missed a partition that the others served.
        boolean isSuspect = servedTopics.contains(partition.topicId())
                && !partition.replicas().stream().allMatch(inventory::hasAnsweredWholly);
        if (highest.isEmpty() && !hasNode && !isSuspect) {
            partition.startAt(0);
            return;
        }
        LOG.warn(
                "{} has been served before, and has no state in ZooKeeper. Its longest log will lead, once brokers {} are all up.",
                partition,
                partition.replicas());
        partition.startAt(PartitionState.leaderEpochAfterLoss(highest.orElse(0), context.epoch()));
    }

    private static OptionalInt highestEpoch(ControlledPartition partition, LogInventory inventory) {
        return inventory.of(partition.id()).stream()
                .filter(log -> log.topicId().equals(partition.topicId()) || log.predatesIds() || log.hidesId())
                .mapToInt(LogInventory.Entry::leaderEpoch)
                .max();
    }

    private static boolean isInDoubt(ControlledPartition partition) {
        return partition.state().isEmpty()
                && partition.firstEpoch().isEmpty()
                && partition.replicas().stream()
                        .anyMatch(broker -> partition.phaseOf(broker).isRunning());
    }
}
