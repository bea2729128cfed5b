package io.rookery.healing.balance;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.DiskFacts;
import io.rookery.healing.loop.HealingDecision;
import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.Imbalance;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.RunningBroker;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReassignmentOwner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the balancer makes of the controller's facts. */
final class BalanceRules {
    private BalanceRules() {}

    /** Why the cluster is in no state to be balanced. */
    static Optional<String> obstacle(ClusterFacts cluster, boolean hasImpairedReplicas) {
        if (!cluster.leaving().isEmpty()
                || hasImpairedReplicas
                || !cluster.partitions().stream().allMatch(BalanceRules::isWhole)) {
            return Optional.of("Balancing waits until every replica is in sync and well. See 'rookery health'.");
        }
        // Not only their partitions are left alone: the plan of a drain or a rebalance counts on the others, too.
        if (cluster.partitions().stream()
                .anyMatch(partition ->
                        partition.assignment().isReassigning() && !partition.isOwnedBy(ReassignmentOwner.BALANCE))) {
            return Optional.of("Balancing waits for other reassignments to end. See 'rookery reassign status'.");
        }
        return Optional.empty();
    }

    /**
     * Each partition has its present leader first, preferred or not, since that is where its traffic is. One whose
     * leader has not told its size counts as empty.
     */
    static ClusterLayout layout(ClusterFacts cluster, LoadReports reports) {
        Map<TopicPartition, Long> sizes = reports.sizes();
        return new ClusterLayout(
                cluster.brokers().values().stream()
                        .map(broker -> new RunningBroker(
                                broker.id(),
                                broker.info().rack().orElse(""),
                                reports.disk(broker.id()),
                                cluster.isDrained(broker.id())))
                        .toList(),
                cluster.partitions().stream()
                        .filter(partition -> !partition.assignment().origin().isEmpty())
                        .map(partition -> new PartitionPlacement(
                                partition.id(), leaderFirst(partition), sizes.getOrDefault(partition.id(), 0L)))
                        .toList());
    }

    /**
     * Gives up the balancer's copies that cannot end, or should not. Only a partition whose old replicas are all in
     * sync can do without its copy.
     */
    static List<HealingDecision.Action> cancellations(ClusterFacts cluster, DiskFacts disks) {
        return cluster.partitions().stream()
                .filter(partition -> partition.isOwnedBy(ReassignmentOwner.BALANCE) && isWhole(partition))
                .flatMap(partition -> partition.assignment().adding().stream()
                        .flatMap(broker -> objection(cluster, disks, partition, broker).stream())
                        .limit(1)
                        .map(reason -> HealingDecision.Action.cancel(partition, reason)))
                .toList();
    }

    static List<HealingDecision.Hold> holds(List<Imbalance> beyondHelp) {
        return beyondHelp.stream()
                .map(imbalance -> (imbalance.kind() == Imbalance.Kind.HOT
                                ? "Broker %d is hot, and no other can take any of its traffic. Add a broker in its rack, or give its busiest topics more partitions."
                                : "The disk of broker %d is nearly full, and no move of its replicas would help. Add a broker in its rack, free some space, or lower the topics' retention.")
                        .formatted(imbalance.broker()))
                .map(reason -> new HealingDecision.Hold(reason, List.of()))
                .toList();
    }

    private static Optional<String> objection(
            ClusterFacts cluster, DiskFacts disks, PartitionFacts partition, int broker) {
        if (partition.offline().contains(broker)) {
            return Optional.of("the copy on broker %d is offline".formatted(broker));
        }
        if (cluster.isDrained(broker)) {
            return Optional.of("broker %d is being drained".formatted(broker));
        }
        return disks.of(broker).stream()
                        .anyMatch(directory ->
                                directory.isFull() && directory.logs().containsKey(partition.id()))
                ? Optional.of("the disk of broker %d has filled up".formatted(broker))
                : Optional.empty();
    }

    private static boolean isWhole(PartitionFacts partition) {
        List<Integer> replicas = partition.assignment().origin();
        return partition.hasLeader()
                && partition.isr().containsAll(replicas)
                && Collections.disjoint(replicas, partition.offline());
    }

    private static List<Integer> leaderFirst(PartitionFacts partition) {
        List<Integer> replicas = new ArrayList<>(partition.assignment().origin());
        Collections.swap(replicas, 0, Math.max(0, replicas.indexOf(partition.leader())));
        return List.copyOf(replicas);
    }
}
