package io.rookery.controller.reassignment;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.Partition;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.TriggerStore;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the moves that {@code /admin/reassign_partitions} lists, and keeps in it only those that are under way. */
public final class ReassignmentNode {
    private static final Logger LOG = LoggerFactory.getLogger(ReassignmentNode.class);

    private final ControllerContext context;
    private final Reassignments reassignments;
    private final TriggerStore store;
    private final Runnable watch;
    private Set<TopicPartition> listed = Set.of();

    public ReassignmentNode(ControllerContext context, Reassignments reassignments) {
        this.context = context;
        this.reassignments = reassignments;
        this.store = new TriggerStore(context.registry(), context.writer());
        this.watch = () -> context.events().submit(this::refresh);
    }

    /** Starting a move that is under way or done changes nothing, so each look takes the whole node. */
    public CompletionStage<Void> refresh() {
        return store.readMoves(watch)
                .thenComposeAsync(
                        moves -> {
                            listed = moves.map(Map::keySet).orElse(Set.of());
                            return moves.map(this::start).orElseGet(() -> completedFuture(null));
                        },
                        context.events());
    }

    /** Call it with the partitions that an event has changed. */
    public void notice(Collection<Partition> changed) {
        if (changed.stream().anyMatch(partition -> listed.contains(partition.id()) && !partition.isMoving())) {
            context.events().submit(this::refresh);
        }
    }

    /** A request overrules the node, which a new controller would otherwise obey again. */
    CompletionStage<Void> withdraw(Set<TopicPartition> overruled) {
        return Collections.disjoint(listed, overruled)
                ? completedFuture(null)
                : store.removeMoves((id, target) -> overruled.contains(id));
    }

    private CompletionStage<Void> start(Map<TopicPartition, List<Integer>> moves) {
        Map<TopicPartition, Optional<List<Integer>>> wishes = new LinkedHashMap<>();
        moves.forEach((id, target) -> wishes.put(id, Optional.of(target)));
        // As in Kafka, a move that is asked for here may wait for a broker that is not running.
        ReassignmentTargets targets = ReassignmentTargets.judge(wishes, context.cluster(), broker -> true);
        targets.refused().values().stream()
                .findFirst()
                .ifPresent(first -> LOG.warn(
                        "Dropping {} moves from {}. The first: {}",
                        targets.refused().size(),
                        ZnodePaths.REASSIGNMENTS,
                        first.message()));
        return reassignments
                .start(targets.accepted())
                .thenComposeAsync(
                        done -> {
                            Set<TopicPartition> underWay = targets.accepted().keySet().stream()
                                    .filter(Partition::isMoving)
                                    .map(Partition::id)
                                    .collect(Collectors.toSet());
                            listed = underWay;
                            // An entry that differs has been written since the read, and gets its own turn.
                            return store.removeMoves(
                                    (id, target) -> !underWay.contains(id) && target.equals(moves.get(id)));
                        },
                        context.events());
    }
}
