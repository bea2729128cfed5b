package io.rookery.console.view;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.LogSizes;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeHealingResponse;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The running reassignments: how far each is, who started it, and what keeps it from ending. */
public final class ReassignmentsView {
    /**
     * The bytes are summed over the new replicas.
     *
     * @param healing the controller's own account, if it has started the reassignment by itself
     */
    record Row(
            String topic,
            int partition,
            List<Integer> adding,
            List<Integer> removing,
            long copiedBytes,
            long totalBytes,
            @Nullable String obstacle,
            DescribeHealingResponse.@Nullable Step healing) {}

    private final ClusterSnapshot cluster;
    private final LogSizes logs;
    private final Map<TopicPartition, Map<Integer, Long>> sizes;
    private final Map<TopicPartition, DescribeHealingResponse.Step> healing = new HashMap<>();

    private ReassignmentsView(ClusterSnapshot cluster, LogSizes logs, Optional<DescribeHealingResponse> healed) {
        this.cluster = cluster;
        this.logs = logs;
        sizes = logs.byReplica();
        healed.ifPresent(answer -> answer.running()
                .forEach(step -> healing.put(new TopicPartition(step.topic(), step.partition()), step)));
    }

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "reassignments",
                visit -> visit.client()
                        .sendToController(ListPartitionReassignmentsRequest.DEFAULT, 0)
                        .thenCompose(list -> {
                            ConsoleException.check("show the reassignments", list.errorCode(), list.errorMessage());
                            return show(visit.client().impatient(), RunningReassignment.read(list));
                        }));
    }

    private static CompletionStage<List<Row>> show(VisitorClient client, List<RunningReassignment> moves) {
        if (moves.isEmpty()) {
            return completedFuture(List.of());
        }
        ClusterSnapshot cluster = client.metadata().snapshot();
        return LogSizes.of(moves.stream().map(ReassignmentsView::idOf).toList(), client)
                .thenCombine(
                        client.ask(cluster.controllerId(), DescribeHealingRequest.DEFAULT, 0),
                        (logs, healed) -> new ReassignmentsView(cluster, logs, healed))
                .thenApply(view -> moves.stream().map(view::row).toList());
    }

    private Row row(RunningReassignment move) {
        Map<Integer, Long> replicas = sizes.getOrDefault(idOf(move), Map.of());
        Optional<PartitionMetadata> state = cluster.partition(idOf(move));
        List<Integer> inSync = state.map(PartitionMetadata::isr).orElse(List.of());
        long size = replicas.values().stream().mapToLong(bytes -> bytes).max().orElse(0);
        return new Row(
                move.topic(),
                move.partition(),
                move.adding(),
                move.removing(),
                move.adding().stream()
                        .mapToLong(broker -> inSync.contains(broker) ? size : replicas.getOrDefault(broker, 0L))
                        .sum(),
                size * move.adding().size(),
                state.flatMap(known -> obstacle(move, known)).orElse(null),
                healing.get(idOf(move)));
    }

    private Optional<String> obstacle(RunningReassignment move, PartitionMetadata state) {
        if (!cluster.brokers().containsKey(state.term().leader())) {
            return Optional.of("There is no leader to copy from. Start a broker that holds the partition.");
        }
        return state.replicas().stream()
                .filter(broker ->
                        !move.removing().contains(broker) && !state.isr().contains(broker))
                .flatMap(broker -> obstacleOn(broker).stream())
                .findFirst();
    }

    private Optional<String> obstacleOn(int broker) {
        if (!cluster.brokers().containsKey(broker)) {
            return Optional.of("Broker " + broker + " is down. Start it, or drain it too.");
        }
        DescribeLogDirsResponse answer = logs.answers().get(broker);
        if (answer == null) {
            return Optional.of("Broker " + broker + " does not answer.");
        }
        return answer.results().stream().allMatch(each -> each.isFull() || each.errorCode() != ErrorCode.NONE)
                ? Optional.of("Broker " + broker + " has no log directory with room. Free some space.")
                : Optional.empty();
    }

    private static TopicPartition idOf(RunningReassignment move) {
        return new TopicPartition(move.topic(), move.partition());
    }
}
