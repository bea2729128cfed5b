package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.registry.topics.PartitionState;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Replaces dead leaders ahead of the rest of a large event, and shows the brokers each batch as soon as it is stored.
 * It only saves time: the event still settles every partition afterwards, and sends its whole outcome.
 */
final class EarlyElections {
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

    /** Those whose leader is dead or, if their state is yet to be read, is likely to be. None in a small event. */
    List<ControlledPartition> urgentAmong(List<ControlledPartition> partitions) {
        return partitions.size() <= context.config().electionBatchSize()
                ? List.of()
                : partitions.stream().filter(EarlyElections::isUrgent).toList();
    }

    /** @param prepare reads what the elections of one batch need */
    CompletionStage<?> hold(
            List<ControlledPartition> urgent, Function<List<ControlledPartition>, CompletionStage<?>> prepare) {
        List<CompletionStage<Integer>> batches = new ArrayList<>();
        int size = context.config().electionBatchSize();
        for (int from = 0; from < urgent.size(); from += size) {
            List<ControlledPartition> batch = urgent.subList(from, Math.min(urgent.size(), from + size));
            batches.add(prepare.apply(batch).thenComposeAsync(prepared -> elect(batch), context.events()));
        }
        return Stages.all(batches)
                .thenComposeAsync(
                        counts -> {
                            int elected =
                                    counts.stream().mapToInt(count -> count).sum();
                            ElectionReport.logElected(elected);
                            // Requests are sent from the controller's lane, which the rest of the event will keep busy.
                            return elected == 0
                                    ? completedFuture(null)
                                    : channelManager.applied(elected, Math.min(LONGEST_WAIT_MILLIS, elected));
                        },
                        context.events());
    }

    private CompletionStage<Integer> elect(List<ControlledPartition> batch) {
        List<ControlledPartition> leaderless =
                batch.stream().filter(EarlyElections::hasDeadLeader).toList();
        return leaders.change(leaderless, this::withSureLeader)
                .thenApplyAsync(
                        stored -> {
                            List<ControlledPartition> led = leaderless.stream()
                                    .filter(partition -> partition.phaseOf(partition.leader()) == ReplicaPhase.ONLINE)
                                    .toList();
                            preview.accept(led);
                            return led.size();
                        },
                        context.events());
    }

    /** Anything but a successor from the ISR is left to the rest of the event, which also reports it. */
    private Optional<PartitionState> withSureLeader(ControlledPartition partition) {
        return partition
                .state()
                .filter(state -> hasDeadLeader(partition))
                .flatMap(context.election(partition)::fromIsr);
    }

    private static boolean isUrgent(ControlledPartition partition) {
        return partition.state().isPresent()
                ? hasDeadLeader(partition)
                : partition.replicas().stream()
                        .limit(1)
                        .anyMatch(preferred -> partition.phaseOf(preferred) == ReplicaPhase.OFFLINE);
    }

    private static boolean hasDeadLeader(ControlledPartition partition) {
        return partition.leader() != PartitionState.NO_LEADER
                && partition.phaseOf(partition.leader()) == ReplicaPhase.OFFLINE
                && !partition.isReassigning();
    }
}
