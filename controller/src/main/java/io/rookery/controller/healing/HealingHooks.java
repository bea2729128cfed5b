package io.rookery.controller.healing;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.reassignment.Reassignments;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.cluster.HealingState;
import io.rookery.registry.cluster.HealingStateStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

/** The healing loop's way into one active controller. Each call is an event, and fails with {@link ControllerMovedException} after a resignation. */
public final class HealingHooks {
    private final ControllerContext context;
    private final Reassignments reassignments;
    private final HealingStateStore store;
    private final Runnable watch;

    public HealingHooks(ControllerContext context, Reassignments reassignments) {
        this.context = context;
        this.reassignments = reassignments;
        this.store = new HealingStateStore(context.registry());
        this.watch = () -> context.events().submit(this::refresh);
    }

    /** Call it within an event. The node is watched because the merge after a restore may write it too. */
    public CompletionStage<Void> refresh() {
        return store.read(watch).thenAcceptAsync(context.cluster()::adopt, context.events());
    }

    public CompletionStage<ClusterFacts> facts() {
        return context.events().submit(() -> completedFuture(ClusterFacts.of(context.cluster(), context.epoch())));
    }

    /** Completes once the change is stored and in force. It must be safe to repeat. */
    public CompletionStage<Void> update(UnaryOperator<HealingState> change) {
        return context.events()
                .submit(() ->
                        store.update(change, context.writer()).thenComposeAsync(done -> refresh(), context.events()));
    }

    /**
     * Carries out those that are still current, under the same rules as a user's request. The result has the outcome of each of them. If the pause or the drained brokers have changed since the decision, none is current.
     */
    public CompletionStage<Map<TopicPartition, ApiError>> reassign(
            List<OwnReassignment> decided, HealingState decidedIn) {
        return context.events().submit(() -> {
            HealingState state = context.cluster().healingState();
            boolean sameOrders = state.withRacks(decidedIn.racks()).equals(decidedIn);
            return start(decided.stream()
                    .filter(own -> sameOrders && isCurrent(own.partition()))
                    .toList());
        });
    }

    // This is what lets a user's reassignment, or a broker's return, win against a decision that took a while.
    private boolean isCurrent(PartitionFacts seen) {
        return context.cluster()
                .partition(seen.id())
                .filter(partition -> !partition.isDeleting())
                .map(PartitionFacts::of)
                .equals(Optional.of(seen));
    }

    private CompletionStage<Map<TopicPartition, ApiError>> start(List<OwnReassignment> current) {
        Map<TopicPartition, OwnReassignment> byId = new LinkedHashMap<>();
        Map<TopicPartition, Optional<List<Integer>>> requests = new LinkedHashMap<>();
        for (OwnReassignment own : current) {
            byId.put(own.partition().id(), own);
            requests.put(own.partition().id(), own.isCancellation() ? Optional.empty() : Optional.of(own.target()));
        }
        return reassignments.request(requests, (partition, step) -> {
            OwnReassignment own = requireNonNull(byId.get(partition.id()));
            return step.ownedBy(own.owner(), partition.assignment()).throttledTo(own.throttle());
        });
    }
}
