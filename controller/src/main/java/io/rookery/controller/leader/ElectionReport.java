package io.rookery.controller.leader;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.registry.topics.PartitionState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator what came of some elections: a line for each kind of outcome. It is made before they are held. */
final class ElectionReport {
    private static final Logger LOG = LoggerFactory.getLogger(ElectionReport.class);

    private record BeforeElection(
            ControlledPartition partition, Optional<PartitionState> state, int leader, boolean hasReturningReplica) {}

    private final ControllerContext context;
    private final List<BeforeElection> partitions;

    ElectionReport(ControllerContext context, List<ControlledPartition> partitions) {
        this.context = context;
        this.partitions = partitions.stream()
                .map(partition -> new BeforeElection(
                        partition,
                        partition.state(),
                        partition.leader(),
                        !partition.replicasIn(ReplicaPhase.RETURNING).isEmpty()))
                .toList();
    }

    void log() {
        Map<String, List<ControlledPartition>> warnings = new LinkedHashMap<>();
        int elected = 0;
        for (BeforeElection before : partitions) {
            ControlledPartition partition = before.partition();
            boolean leaderChanged = partition.leader() != before.leader();
            if (leaderChanged && partition.leader() != PartitionState.NO_LEADER) {
                elected++;
            }
            if (leaderChanged || before.hasReturningReplica()) {
                before.state()
                        .flatMap(former ->
                                warning(partition, former, partition.state().orElseThrow()))
                        .ifPresent(text -> warnings.computeIfAbsent(text, key -> new ArrayList<>())
                                .add(partition));
            }
        }
        logElected(elected);
        warnings.forEach((text, some) -> LOG.warn("{} partitions, such as {}, {}", some.size(), some.get(0), text));
    }

    static void logElected(int count) {
        if (count > 0) {
            LOG.info("Elected leaders for {} partitions", count);
        }
    }

    private Optional<String> warning(ControlledPartition partition, PartitionState former, PartitionState state) {
        if (!state.hasLeader()) {
            List<Integer> awaited = context.election(partition).awaited(state);
            return Optional.of(
                    awaited.isEmpty()
                            ? "are offline while the controller compares their logs, as every replica that had all records has crashed"
                            : "are offline: no running replica is sure to have every acknowledged record. Start the brokers %s, with their log directories. If those are gone for good, ask for an unclean election, which can lose records."
                                    .formatted(awaited));
        }
        if (state.recovering() && state.leader() != former.leader()) {
            return Optional.of("have a leader from an unclean election and may have lost records");
        }
        long intactSince =
                context.cluster().broker(state.leader()).orElseThrow().intactSince();
        return former.eligibility().trusts(state.leader(), intactSince)
                ? Optional.empty()
                : Optional.of(
                        "are led by the best log that is left after a crash. Records are lost only if no replica that had them kept its page cache.");
    }
}
