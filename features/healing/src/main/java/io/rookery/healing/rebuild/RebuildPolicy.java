package io.rookery.healing.rebuild;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.controller.Controller;
import io.rookery.controller.ImpairedReplica;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.DiskFacts;
import io.rookery.healing.loop.HealingDecision;
import io.rookery.healing.loop.HealingPolicy;
import io.rookery.healing.loop.HealingRound;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReassignmentOwner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/** Finds the replicas that have been lost for long enough, and has {@link RebuildPlanner} decide what becomes of them. */
public final class RebuildPolicy implements HealingPolicy {
    // Nothing announces that a disk has room again, or that the wait after a restore is over.
    private static final long LONGEST_RECHECK_MILLIS = 60_000;
    private static final long SHORTEST_RECHECK_MILLIS = 5_000;

    private final BrokerContext context;
    private final Controller controller;
    private final LossTimes losses = new LossTimes();

    public RebuildPolicy(BrokerContext context, Controller controller) {
        this.controller = controller;
        this.context = context;
        context.metadata()
                .onChange((before, after) -> losses.onBrokers(
                        before.brokers().keySet(),
                        after.brokers().keySet(),
                        context.environment().clock().monotonicMillis()));
    }

    public LossTimes losses() {
        return losses;
    }

    @Override
    public ReassignmentOwner owner() {
        return ReassignmentOwner.REBUILD;
    }

    @Override
    public CompletionStage<HealingDecision> decide(HealingRound round) {
        ClusterFacts cluster = round.cluster();
        long afterMillis = context.settings().get(RebuildSettings.AFTER_MS);
        losses.follow(cluster, round.nowMillis());
        Map<TopicPartition, List<Integer>> lost = new HashMap<>();
        long nextDueMillis = HealingDecision.NEVER;
        boolean rebuilding = false;
        for (PartitionFacts partition : cluster.partitions()) {
            rebuilding |= partition.isOwnedBy(owner());
            for (int broker : afterMillis < 0 ? List.<Integer>of() : partition.offline()) {
                long waitMillis =
                        afterMillis - (round.nowMillis() - losses.since(cluster, partition, broker, round.nowMillis()));
                if (waitMillis <= 0) {
                    lost.computeIfAbsent(partition.id(), id -> new ArrayList<>())
                            .add(broker);
                } else {
                    nextDueMillis = Math.min(nextDueMillis, waitMillis);
                }
            }
        }
        if (lost.isEmpty() && !rebuilding) {
            return completedFuture(new HealingDecision(List.of(), List.of(), nextDueMillis));
        }
        long lookAgainMillis = Math.min(
                nextDueMillis, Math.max(SHORTEST_RECHECK_MILLIS, Math.min(afterMillis, LONGEST_RECHECK_MILLIS)));
        RebuildLimits limits = RebuildLimits.of(context.settings());
        Optional<String> obstacle = round.obstacle().or(() -> limits.wideFailure(cluster));
        CompletionStage<DiskFacts> disks =
                obstacle.isPresent() && !rebuilding ? completedFuture(DiskFacts.UNKNOWN) : round.disks();
        return disks.thenCombineAsync(
                controller.impairedReplicas(),
                (found, impaired) -> new RebuildPlanner(cluster, found, damagedLeaders(cluster, impaired), limits)
                        .plan(lost, obstacle, lookAgainMillis),
                context.scheduler().workers());
    }

    private static Set<TopicPartition> damagedLeaders(ClusterFacts cluster, List<ImpairedReplica> impaired) {
        Set<ImpairedReplica> all = Set.copyOf(impaired);
        return cluster.partitions().stream()
                .filter(partition ->
                        all.contains(new ImpairedReplica(partition.id(), partition.leader(), Impairment.DAMAGED)))
                .map(PartitionFacts::id)
                .collect(Collectors.toSet());
    }
}
