package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.registry.topics.PartitionState;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the most pressing elections ahead of the rest of a large event, and shows the brokers each batch as soon as it
 * is stored. It only saves time: the event still settles every partition afterwards, and sends its whole outcome.
 */
final class EarlyElections {
    /** Reads what the elections of one batch need. */
    interface Preparation {
        CompletionStage<?> of(List<ControlledPartition> batch);
    }

    private static final Logger LOG = LoggerFactory.getLogger(EarlyElections.class);
    private static final long SHORTEST_WAIT_MILLIS = 100;
    private static final long LONGEST_WAIT_MILLIS = 1000;

    private final ControllerContext context;
    private final ControllerChannelManager channelManager;
    private final PartitionLeaders leaders;
    private final Consumer<List<ControlledPartition>> preview;

    EarlyElections(
            ControllerContext context,
            PartitionLeaders leaders,
            ControllerChannelManager channelManager,
            Consumer<List<ControlledPartition>> preview) {
        this.context = context;
        this.leaders = leaders;
        this.channelManager = channelManager;
        this.preview = preview;
    }

    /** False for a small event, and for one in which no writer can be waiting for a dead replica. */
    boolean areWorthwhile(List<ControlledPartition> partitions) {
        return partitions.size() > context.config().electionBatchSize()
                && partitions.stream()
                        .anyMatch(partition -> partition.state().isPresent()
                                ? hasDeadMember(partition)
                                : partition.firstEpoch().isEmpty()
                                        && !partition
                                                .replicasIn(ReplicaPhase.OFFLINE)
                                                .isEmpty());
    }

    /** Takes the dead out of the ISRs of the partitions that are being written, whether they led or followed. */
    CompletionStage<Void> holdForBusy(List<ControlledPartition> partitions, Preparation preparation) {
        return new BusyPartitionsQuery(context, channelManager)
                .ask()
                .thenComposeAsync(
                        busy -> hold(
                                partitions.stream()
                                        .filter(partition -> busy.contains(partition.id()))
                                        .toList(),
                                preparation,
                                EarlyElections::hasDeadMember),
                        context.events())
                .thenAccept(count -> {
                    if (count > 0) {
                        LOG.info("Held the elections of {} busy partitions first", count);
                    }
                });
    }

    /** For those whose leader is dead or, if their state is yet to be read, is likely to be. */
    CompletionStage<Void> holdForLeaderless(List<ControlledPartition> partitions, Preparation preparation) {
        return hold(
                        partitions.stream()
                                .filter(EarlyElections::mayHaveDeadLeader)
                                .toList(),
                        preparation,
                        EarlyElections::hasDeadLeader)
                .thenAccept(ElectionReport::logElected);
    }

    /** Yields how many were announced. */
    private CompletionStage<Integer> hold(
            List<ControlledPartition> partitions, Preparation preparation, Predicate<ControlledPartition> isDue) {
        List<CompletionStage<Integer>> batches = new ArrayList<>();
        int size = context.config().electionBatchSize();
        for (int from = 0; from < partitions.size(); from += size) {
            List<ControlledPartition> batch = partitions.subList(from, Math.min(partitions.size(), from + size));
            batches.add(preparation.of(batch).thenComposeAsync(prepared -> elect(batch, isDue), context.events()));
        }
        return Stages.all(batches)
                .thenComposeAsync(
                        counts -> awaitPreviews(
                                counts.stream().mapToInt(count -> count).sum()),
                        context.events());
    }

    /** Requests are sent from the controller's lane, which the rest of the event will keep busy. */
    private CompletionStage<Integer> awaitPreviews(int announced) {
        return announced == 0
                ? completedFuture(0)
                : channelManager
                        .applied(announced, Math.min(LONGEST_WAIT_MILLIS, SHORTEST_WAIT_MILLIS + announced))
                        .thenApply(applied -> announced);
    }

    /** Anything but a leader from the ISR is left to the rest of the event, which also reports it. */
    private CompletionStage<Integer> elect(List<ControlledPartition> batch, Predicate<ControlledPartition> isDue) {
        List<ControlledPartition> due = batch.stream().filter(isDue).toList();
        return leaders.change(
                        due,
                        partition -> partition
                                .state()
                                .filter(state -> isDue.test(partition))
                                .flatMap(context.election(partition)::fromIsr))
                .thenApplyAsync(
                        stored -> {
                            List<ControlledPartition> led = due.stream()
                                    .filter(partition -> !isDue.test(partition)
                                            && partition.phaseOf(partition.leader()) == ReplicaPhase.ONLINE)
                                    .toList();
                            preview.accept(led);
                            return led.size();
                        },
                        context.events());
    }

    private static boolean mayHaveDeadLeader(ControlledPartition partition) {
        return partition.state().isPresent()
                ? hasDeadLeader(partition)
                : !partition.replicas().isEmpty()
                        && partition.phaseOf(partition.replicas().get(0)) == ReplicaPhase.OFFLINE;
    }

    private static boolean hasDeadLeader(ControlledPartition partition) {
        return isLedAndSettled(partition) && partition.phaseOf(partition.leader()) == ReplicaPhase.OFFLINE;
    }

    private static boolean hasDeadMember(ControlledPartition partition) {
        return isLedAndSettled(partition)
                && !Collections.disjoint(
                        partition.replicasIn(ReplicaPhase.OFFLINE),
                        partition.state().orElseThrow().isr());
    }

    private static boolean isLedAndSettled(ControlledPartition partition) {
        return partition.leader() != PartitionState.NO_LEADER && !partition.isReassigning();
    }
}
