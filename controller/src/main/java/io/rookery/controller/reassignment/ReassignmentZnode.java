package io.rookery.controller.reassignment;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.AdminZnodeStore;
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

/** Starts the reassignments that {@code /admin/reassign_partitions} lists, and keeps in it only those that are under way. */
public final class ReassignmentZnode {
    private static final Logger LOG = LoggerFactory.getLogger(ReassignmentZnode.class);

    private final ControllerContext context;
    private final Reassignments reassignments;
    private final AdminZnodeStore store;
    private final Runnable watch;
    private Set<TopicPartition> listed = Set.of();

    public ReassignmentZnode(ControllerContext context, Reassignments reassignments) {
        this.context = context;
        this.reassignments = reassignments;
        this.store = new AdminZnodeStore(context.registry(), context.writer());
        this.watch = () -> context.events().submit(this::refresh);
    }

    /** Starting a reassignment that is under way or done changes nothing, so each look takes the whole node. */
    public CompletionStage<Void> refresh() {
        return store.readReassignments(watch)
                .thenComposeAsync(
                        listedTargets -> {
                            setListed(listedTargets.map(Map::keySet).orElse(Set.of()));
                            return listedTargets.map(this::start).orElseGet(() -> completedFuture(null));
                        },
                        context.events());
    }

    /** Call it with the partitions that an event has changed. */
    public void notice(Collection<ControlledPartition> changed) {
        if (changed.stream().anyMatch(partition -> listed.contains(partition.id()) && !partition.isReassigning())) {
            context.events().submit(this::refresh);
        }
    }

    /** A request overrules the node, which a new controller would otherwise obey again. */
    CompletionStage<Void> withdraw(Set<TopicPartition> overruled) {
        return Collections.disjoint(listed, overruled)
                ? completedFuture(null)
                : store.removeReassignments((id, target) -> overruled.contains(id));
    }

    private void setListed(Set<TopicPartition> partitions) {
        context.events().checkOwner();
        listed = partitions;
    }

    private CompletionStage<Void> start(Map<TopicPartition, List<Integer>> listedTargets) {
        Map<TopicPartition, Optional<List<Integer>>> requests = new LinkedHashMap<>();
        listedTargets.forEach((id, target) -> requests.put(id, Optional.of(target)));
        // As in Kafka, a reassignment that is asked for here may wait for a broker that is not running.
        ReassignmentTargets targets = ReassignmentTargets.validate(requests, context.cluster(), broker -> true);
        targets.refused().values().stream()
                .findFirst()
                .ifPresent(first -> LOG.warn(
                        "Dropping {} reassignments from {}. The first: {}",
                        targets.refused().size(),
                        ZnodePaths.REASSIGNMENTS,
                        first.message()));
        return reassignments
                .start(targets.accepted())
                .thenComposeAsync(
                        done -> {
                            Set<TopicPartition> underWay = targets.accepted().keySet().stream()
                                    .filter(ControlledPartition::isReassigning)
                                    .map(ControlledPartition::id)
                                    .collect(Collectors.toSet());
                            setListed(underWay);
                            // An entry that differs has been written since the read, and gets its own turn.
                            return store.removeReassignments(
                                    (id, target) -> !underWay.contains(id) && target.equals(listedTargets.get(id)));
                        },
                        context.events());
    }
}
