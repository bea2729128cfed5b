package io.rookery.controller.reassignment;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.Partition;
import io.rookery.controller.state.PartitionPhase;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.Removal;
import io.rookery.registry.topics.RemovalStore;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out moves. A move has two steps: the target joins the replicas, and once all of it is in sync the others
 * leave. A cancellation or a new target is one more step of the same kind.
 *
 * <p>A step stores the partition's state, then its assignment, and only then tells the brokers. So the stored leader
 * and ISR are always among the stored replicas, a leader epoch never stands for two sets of replicas, and the topic's
 * node is all that a new controller needs to carry on.
 */
public final class Reassignments {
    private static final Logger LOG = LoggerFactory.getLogger(Reassignments.class);

    private final ControllerContext context;
    private final PartitionLeaders leadership;
    private final TopicStore topics;
    private final Set<Partition> caughtUp = new LinkedHashSet<>();

    public Reassignments(ControllerContext context, PartitionLeaders leadership) {
        this.context = context;
        this.leadership = leadership;
        this.topics = new TopicStore(context.registry());
    }

    /** Kafka's controller stores the assignment first, so it may have died before it raised the leader epoch. */
    public CompletionStage<Void> resume() {
        Map<Partition, ReplicaAssignment> moving = new LinkedHashMap<>();
        context.cluster().partitions().stream()
                .filter(partition -> partition.isMoving() && partition.phase() == PartitionPhase.ONLINE)
                .forEach(partition -> moving.put(partition, partition.assignment()));
        return leadership.beginEpochs(moving);
    }

    /** Call it with the partitions that an event has changed. Those whose moves can now end do so in one later event. */
    public void notice(Collection<Partition> changed) {
        boolean queued = !caughtUp.isEmpty();
        changed.stream().filter(Reassignments::canFinish).forEach(caughtUp::add);
        if (!queued && !caughtUp.isEmpty()) {
            context.events().submit(this::finish);
        }
    }

    /** Sets each partition on its way to the target that {@link ReassignmentTargets} has accepted for it. */
    CompletionStage<Void> start(Map<Partition, ReplicaAssignment> moves) {
        Map<Partition, ReplicaAssignment> steps = new LinkedHashMap<>();
        moves.forEach((partition, move) -> {
            ReplicaAssignment next = isInSync(partition, move.target()) ? move.finished() : move;
            if (!next.equals(partition.assignment())) {
                steps.put(partition, next);
            }
        });
        return take(steps);
    }

    private CompletionStage<Void> finish() {
        Map<Partition, ReplicaAssignment> steps = new LinkedHashMap<>();
        caughtUp.stream()
                .filter(Reassignments::canFinish)
                .forEach(
                        partition -> steps.put(partition, partition.assignment().finished()));
        caughtUp.clear();
        return take(steps);
    }

    private CompletionStage<Void> take(Map<Partition, ReplicaAssignment> steps) {
        if (steps.isEmpty()) {
            return completedFuture(null);
        }
        Map<Partition, ReplicaAssignment> newSets = new LinkedHashMap<>(steps);
        newSets.entrySet().removeIf(step -> isReordering(step.getKey().assignment(), step.getValue()));
        return leadership
                .beginEpochs(newSets)
                .thenComposeAsync(
                        done -> topics.assign(layouts(steps), removals(steps), context.writer()), context.events())
                .thenComposeAsync(
                        done -> {
                            steps.forEach(this::adopt);
                            log(steps);
                            return leadership.settle(steps.keySet());
                        },
                        context.events());
    }

    private void adopt(Partition partition, ReplicaAssignment next) {
        List<Integer> dropped = dropped(partition, next);
        context.cluster().reassign(partition, next);
        context.news().reassigned(partition, dropped);
    }

    private static List<Integer> dropped(Partition partition, ReplicaAssignment next) {
        return partition.replicas().stream()
                .filter(broker -> !next.replicas().contains(broker))
                .toList();
    }

    private List<RemovalStore.Order> removals(Map<Partition, ReplicaAssignment> steps) {
        Map<Map.Entry<Integer, Uuid>, RemovalStore.Order> orders = new LinkedHashMap<>();
        steps.forEach((partition, next) -> dropped(partition, next).stream()
                .filter(context.cluster()::mayReadRemovals)
                .forEach(broker -> orders.computeIfAbsent(
                                Map.entry(broker, partition.topicId()),
                                any -> new RemovalStore.Order(
                                        broker,
                                        new Removal(
                                                partition.id().topic(), partition.topicId(), false, new TreeMap<>())))
                        .removal()
                        .leaderEpochs()
                        .put(
                                partition.id().partition(),
                                partition
                                        .state()
                                        .map(PartitionState::leaderEpoch)
                                        .orElse(-1))));
        return List.copyOf(orders.values());
    }

    private static Map<String, TopicLayout> layouts(Map<Partition, ReplicaAssignment> steps) {
        Map<String, TopicLayout> layouts = new LinkedHashMap<>();
        steps.forEach((partition, next) -> layouts.computeIfAbsent(
                        partition.id().topic(), topic -> new TopicLayout(partition.topicId(), new TreeMap<>()))
                .partitions()
                .put(partition.id().partition(), next));
        return layouts;
    }

    private static boolean isReordering(ReplicaAssignment current, ReplicaAssignment next) {
        return !current.isMoving()
                && !next.isMoving()
                && Set.copyOf(current.replicas()).equals(Set.copyOf(next.replicas()));
    }

    private static boolean canFinish(Partition partition) {
        return partition.isMoving()
                && isInSync(partition, partition.assignment().target());
    }

    // Without a leader, the ISR lists brokers that are dead and may never return with their data.
    private static boolean isInSync(Partition partition, List<Integer> target) {
        return !target.isEmpty()
                && partition
                        .state()
                        .filter(state -> state.hasLeader() && state.isr().containsAll(target))
                        .isPresent();
    }

    private static void log(Map<Partition, ReplicaAssignment> steps) {
        Map<Boolean, List<Partition>> byMoving =
                steps.keySet().stream().collect(Collectors.partitioningBy(Partition::isMoving));
        byMoving.forEach((moving, partitions) -> {
            if (!partitions.isEmpty()) {
                Partition first = partitions.get(0);
                LOG.info(
                        "{} {} partitions, such as {} to brokers {}",
                        moving ? "Moving" : "Reassigned",
                        partitions.size(),
                        first,
                        first.assignment().target());
            }
        });
    }
}
