package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.registry.topics.AdminZnodeStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hands partitions back to their first replicas: when a broker leads too few of its own, and when the znode asks. */
public final class PreferredLeaderElections {
    // Soon after the controller's election, which often follows a restart, but with time for the replicas to catch up.
    private static final long FIRST_CHECK_MILLIS = 5_000;

    private final ControllerContext context;
    private final PartitionLeaders leaders;
    private final AdminZnodeStore triggers;
    private final Runnable watch;

    public PreferredLeaderElections(ControllerContext context, PartitionLeaders leaders) {
        this.context = context;
        this.leaders = leaders;
        this.triggers = new AdminZnodeStore(context.registry(), context.writer());
        this.watch = () -> context.events().submit(this::takeRequest);
    }

    public CompletionStage<Void> start() {
        context.config().leaderBalance().ifPresent(balance -> checkAfter(FIRST_CHECK_MILLIS, balance));
        return takeRequest();
    }

    private CompletionStage<Void> takeRequest() {
        return triggers.takeElections(
                watch,
                asked -> completedFuture(asked)
                        .thenComposeAsync(
                                ids -> leaders.electPreferred(ids.stream()
                                        .distinct()
                                        .flatMap(id -> context.cluster().partition(id).stream())
                                        .toList()),
                                context.events()));
    }

    private void checkAfter(long delayMillis, ControllerConfig.LeaderBalance balance) {
        context.events().submitAfter(delayMillis, () -> {
            checkAfter(balance.checkIntervalMillis(), balance);
            return leaders.electPreferred(ofUnderusedBrokers(balance.toleratedPercentage()));
        });
    }

    private List<ControlledPartition> ofUnderusedBrokers(int toleratedPercentage) {
        Map<Integer, List<ControlledPartition>> byPreferred = context.cluster().partitions().stream()
                .filter(partition ->
                        !partition.isDeleting() && !partition.replicas().isEmpty())
                .collect(Collectors.groupingBy(partition -> partition.replicas().get(0)));
        return byPreferred.values().stream()
                .flatMap(own -> {
                    List<ControlledPartition> lost = own.stream()
                            .filter(partition -> !partition.isLedByPreferred())
                            .toList();
                    return 100L * lost.size() > (long) toleratedPercentage * own.size()
                            ? lost.stream()
                            : Stream.empty();
                })
                .toList();
    }
}
