package io.rookery.controller.reassignment;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.PartitionPhase;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.ReplicaRemoval;
import io.rookery.registry.topics.ReplicaRemovalStore;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out reassignments. Each has two steps: the target joins the replicas, and once all of it is in sync the others
 * leave. A cancellation or a new target is one more step of the same kind, and so is the release of {@link RetainedCopies}.
 *
 * <p>A step stores the partition's state, then its assignment, and only then tells the brokers. So the stored leader
 * and ISR are always among the stored replicas, a leader epoch never stands for two sets of replicas, and the topic's
 * node is all that a new controller needs to carry on.
 */
public final class Reassignments {
    private static final Logger LOG = LoggerFactory.getLogger(Reassignments.class);

    private final ControllerContext context;
    private final PartitionLeaders leaders;
    private final TopicStore topics;
    private final Set<ControlledPartition> caughtUp = new LinkedHashSet<>();

    public Reassignments(ControllerContext context, PartitionLeaders leaders) {
        this.context = context;
        this.leaders = leaders;
        this.topics = new TopicStore(context.registry());
    }

    /** Kafka's controller stores the assignment first, so it may have died before it raised the leader epoch. */
    public CompletionStage<Void> resume() {
        Map<ControlledPartition, ReplicaAssignment> reassigning = new LinkedHashMap<>();
        context.cluster().partitions().stream()
                .filter(partition -> partition.isReassigning() && partition.phase() == PartitionPhase.ONLINE)
                .forEach(partition -> reassigning.put(partition, partition.assignment()));
        return leaders.beginEpochs(reassigning);
    }

    /** Call it with the partitions that an event has changed. Those whose reassignments can now take a step do so in one later event. */
    public void notice(Collection<ControlledPartition> changed) {
        context.events().checkOwner();
        boolean queued = !caughtUp.isEmpty();
        changed.stream().filter(partition -> nextStep(partition).isPresent()).forEach(caughtUp::add);
        if (!queued && !caughtUp.isEmpty()) {
            context.events().submit(this::proceed);
        }
    }

    /**
     * Checks the targets as a user's are checked, and starts those that pass. The result has the outcome of each.
     *
     * @param requests an empty value cancels the partition's reassignment
     * @param amend gives each accepted step its owner and its throttle
     */
    public CompletionStage<Map<TopicPartition, ApiError>> request(
            Map<TopicPartition, Optional<List<Integer>>> requests,
            BiFunction<ControlledPartition, ReplicaAssignment, ReplicaAssignment> amend) {
        ReassignmentTargets targets = check(requests, amend);
        Map<TopicPartition, ApiError> outcomes = new LinkedHashMap<>(targets.refused());
        targets.accepted().keySet().forEach(partition -> outcomes.put(partition.id(), ApiError.NONE));
        return start(targets.accepted()).thenApply(done -> outcomes);
    }

    ReassignmentTargets check(
            Map<TopicPartition, Optional<List<Integer>>> requests,
            BiFunction<ControlledPartition, ReplicaAssignment, ReplicaAssignment> amend) {
        ClusterState cluster = context.cluster();
        ReassignmentTargets checked = ReassignmentTargets.validate(
                requests, cluster, broker -> cluster.broker(broker).isPresent() && !cluster.isLeaving(broker));
        checked.accepted().replaceAll(amend);
        // The amendments take room in the topic's node too.
        ReassignmentTargets amended = ReassignmentTargets.ofPlanned(checked.accepted(), cluster);
        amended.refused().putAll(checked.refused());
        return amended;
    }

    /** Sets each partition on its way to the target that {@link ReassignmentTargets} has accepted for it. */
    CompletionStage<Void> start(Map<ControlledPartition, ReplicaAssignment> accepted) {
        Map<ControlledPartition, ReplicaAssignment> steps = new LinkedHashMap<>();
        accepted.forEach((partition, reassignment) -> {
            ReplicaAssignment next =
                    canFinish(partition, reassignment.target()) ? reassignment.finished() : reassignment;
            if (!next.equals(partition.assignment())) {
                steps.put(partition, next);
            }
        });
        return take(steps);
    }

    private CompletionStage<Void> proceed() {
        context.events().checkOwner();
        Map<ControlledPartition, ReplicaAssignment> steps = new LinkedHashMap<>();
        caughtUp.forEach(partition -> nextStep(partition).ifPresent(next -> steps.put(partition, next)));
        caughtUp.clear();
        return take(steps);
    }

    private CompletionStage<Void> take(Map<ControlledPartition, ReplicaAssignment> steps) {
        if (steps.isEmpty()) {
            return completedFuture(null);
        }
        Map<ControlledPartition, ReplicaAssignment> newSets = new LinkedHashMap<>(steps);
        newSets.entrySet().removeIf(step -> isReordering(step.getKey().assignment(), step.getValue()));
        return leaders.beginEpochs(newSets)
                .thenComposeAsync(
                        done -> topics.assign(layouts(steps), removals(steps), context.writer()), context.events())
                .thenComposeAsync(
                        done -> {
                            steps.forEach(this::adopt);
                            log(steps);
                            return leaders.settle(steps.keySet());
                        },
                        context.events());
    }

    private void adopt(ControlledPartition partition, ReplicaAssignment next) {
        List<Integer> dropped = dropped(partition, next);
        context.cluster().reassign(partition, next);
        context.requestBatch().reassigned(partition, dropped);
    }

    private static List<Integer> dropped(ControlledPartition partition, ReplicaAssignment next) {
        return partition.replicas().stream()
                .filter(broker -> !next.replicas().contains(broker))
                .toList();
    }

    private List<ReplicaRemovalStore.Order> removals(Map<ControlledPartition, ReplicaAssignment> steps) {
        Map<Map.Entry<Integer, Uuid>, ReplicaRemovalStore.Order> orders = new LinkedHashMap<>();
        steps.forEach((partition, next) -> dropped(partition, next).stream()
                .filter(context.cluster()::mayReadRemovals)
                .forEach(broker -> {
                    ReplicaRemoval removal = orders.computeIfAbsent(
                                    Map.entry(broker, partition.topicId()),
                                    any -> new ReplicaRemovalStore.Order(
                                            broker,
                                            new ReplicaRemoval(
                                                    partition.id().topic(),
                                                    partition.topicId(),
                                                    false,
                                                    new TreeMap<>(),
                                                    new TreeSet<>())))
                            .removal();
                    int index = partition.id().partition();
                    removal.leaderEpochs()
                            .put(
                                    index,
                                    partition
                                            .state()
                                            .map(PartitionState::leaderEpoch)
                                            .orElse(-1));
                    if (isGivenUpUnseen(partition, broker)) {
                        removal.unconfirmed().add(index);
                    }
                }));
        return List.copyOf(orders.values());
    }

    // A replica that follows has already set aside what its leader lacks.
    private static boolean isGivenUpUnseen(ControlledPartition partition, int broker) {
        return partition.assignment().owner() != ReassignmentOwner.REQUEST
                && !partition.phaseOf(broker).isServing();
    }

    private static Map<String, TopicLayout> layouts(Map<ControlledPartition, ReplicaAssignment> steps) {
        Map<String, TopicLayout> layouts = new LinkedHashMap<>();
        steps.forEach((partition, next) -> layouts.computeIfAbsent(
                        partition.id().topic(), topic -> new TopicLayout(partition.topicId(), new TreeMap<>()))
                .partitions()
                .put(partition.id().partition(), next));
        return layouts;
    }

    private static boolean isReordering(ReplicaAssignment current, ReplicaAssignment next) {
        return !current.isReassigning()
                && !next.isReassigning()
                && Set.copyOf(current.replicas()).equals(Set.copyOf(next.replicas()));
    }

    private Optional<ReplicaAssignment> nextStep(ControlledPartition partition) {
        ReplicaAssignment current = partition.assignment();
        if (!partition.isReassigning()) {
            return Optional.empty();
        }
        if (canFinish(partition, current.target()) && !awaitsReturnedReplica(partition)) {
            return Optional.of(current.finished());
        }
        return Optional.of(current)
                .filter(assignment -> !assignment.retained().isEmpty())
                .map(assignment -> RetainedCopies.addTo(assignment, partition, context.cluster()))
                .filter(next -> next.replicas().size() < current.replicas().size());
    }

    /**
     * A lost replica that is back would be deleted before it had compared its log with the leader's, which in-sync ones
     * have done. One on a full disk would never catch up.
     */
    private boolean awaitsReturnedReplica(ControlledPartition partition) {
        ReplicaAssignment current = partition.assignment();
        List<Integer> isr = partition.state().map(PartitionState::isr).orElse(List.of());
        return current.owner() == ReassignmentOwner.REBUILD
                && current.origin().stream()
                        .filter(broker -> !isr.contains(broker) && partition.phaseOf(broker) != ReplicaPhase.OFFLINE)
                        .anyMatch(broker -> !context.cluster()
                                .impairments(partition)
                                .of(broker)
                                .contains(Impairment.FULL_DISK));
    }

    private boolean canFinish(ControlledPartition partition, List<Integer> target) {
        return isInSync(partition, target) && !RetainedCopies.areNeededToMend(target, partition, context.cluster());
    }

    // Without a leader, the ISR lists brokers that are dead and may never return with their data.
    private static boolean isInSync(ControlledPartition partition, List<Integer> target) {
        return !target.isEmpty()
                && partition
                        .state()
                        .filter(state -> state.hasLeader() && state.isr().containsAll(target))
                        .isPresent();
    }

    private static void log(Map<ControlledPartition, ReplicaAssignment> steps) {
        Map<Boolean, List<ControlledPartition>> byReassigning =
                steps.keySet().stream().collect(Collectors.partitioningBy(ControlledPartition::isReassigning));
        byReassigning.forEach((reassigning, partitions) -> {
            if (!partitions.isEmpty()) {
                ControlledPartition first = partitions.get(0);
                LOG.info(
                        "{} {} partitions, such as {} to brokers {}",
                        reassigning ? "Reassigning" : "Reassigned",
                        partitions.size(),
                        first,
                        first.assignment().target());
            }
        });
    }
}
