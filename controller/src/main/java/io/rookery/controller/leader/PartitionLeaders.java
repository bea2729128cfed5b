package io.rookery.controller.leader;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.Election;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.RegistryException;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.PartitionStateStore;
import io.rookery.registry.topics.PartitionStateStore.Change;
import io.rookery.registry.topics.PartitionStateStore.Stored;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each partition's leader and ISR in step with its replicas: decides, stores, and only then tells the brokers. */
public final class PartitionLeaders {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionLeaders.class);

    private final ControllerContext context;
    private final PartitionStateStore states;
    private final ElectionSettings settings;
    private final EarlyElections early;
    private final UncleanElectionPolicy uncleanPolicy;
    private final LostStateDetector lostStateDetector;

    public PartitionLeaders(
            ControllerContext context,
            ElectionSettings settings,
            ControllerChannelManager channelManager,
            Consumer<List<ControlledPartition>> preview) {
        this.early = new EarlyElections(context, this, channelManager, preview);
        this.context = context;
        this.states = new PartitionStateStore(context.registry(), context.writer());
        this.settings = settings;
        this.uncleanPolicy = new UncleanElectionPolicy(context);
        this.lostStateDetector = new LostStateDetector(context, channelManager, states, this::settle);
    }

    /** Reads every partition's state, and repairs what has happened since a controller last did. */
    public CompletionStage<Void> load() {
        return load(context.cluster().partitions());
    }

    /** The same, for partitions that have just been found. They have states if their topic's node was restored or mended. */
    public CompletionStage<Void> load(List<ControlledPartition> found) {
        List<ControlledPartition> partitions = kept(found);
        if (partitions.isEmpty()) {
            return completedFuture(null);
        }
        CompletionStage<Void> settingsRead = settings.load(partitions);
        Set<ControlledPartition> asked = new HashSet<>();
        EarlyElections.Preparation reading =
                batch -> readFirst(batch.stream().filter(asked::add).toList()).thenCompose(done -> settingsRead);
        CompletionStage<Void> held =
                early.areWorthwhile(partitions) ? holdEarly(partitions, reading) : completedFuture(null);
        return held.thenComposeAsync(done -> reading.of(partitions), context.events())
                .thenComposeAsync(done -> settle(partitions), context.events());
    }

    private CompletionStage<Void> holdEarly(
            List<ControlledPartition> partitions, EarlyElections.Preparation preparation) {
        return early.holdForBusy(partitions, preparation)
                .thenComposeAsync(held -> early.holdForLeaderless(partitions, preparation), context.events());
    }

    private CompletionStage<Void> readFirst(List<ControlledPartition> partitions) {
        return read(partitions, (partition, stored) -> {
            for (int broker : partition.replicasIn(ReplicaPhase.NEW)) {
                // A controller that had seen this broker restart would have rewritten any state with it in the
                // ISR.
                boolean restarted =
                        context.cluster().broker(broker).orElseThrow().epoch() > stored.modifiedZxid();
                partition.replicaStateMachine().onStateLoaded(broker, restarted);
            }
            adopt(partition, stored.state());
        });
    }

    /** Reads what an election needs besides its topic's settings, unless that is at hand. */
    public CompletionStage<Void> loadBrokerSettings() {
        return settings.load(List.of());
    }

    /** Takes on a first state that this controller has stored along with the topic. */
    public void adoptFirst(ControlledPartition partition, PartitionState stored) {
        adopt(partition, stored);
    }

    /** Holds whatever elections these partitions need, and starts their replicas that are new or back. */
    public CompletionStage<Void> settle(Collection<ControlledPartition> candidates) {
        List<ControlledPartition> partitions = kept(candidates);
        if (!early.areWorthwhile(partitions)) {
            return settleAtOnce(partitions);
        }
        CompletionStage<Void> settingsRead = settings.load(partitions);
        return holdEarly(partitions, batch -> settingsRead)
                .thenComposeAsync(held -> settleAtOnce(partitions), context.events());
    }

    private CompletionStage<Void> settleAtOnce(List<ControlledPartition> partitions) {
        lostStateDetector.investigate(partitions);
        return uncleanPolicy
                .topicsAllowing(partitions)
                .thenCombine(settings.load(partitions), (unclean, loaded) -> unclean)
                .thenComposeAsync(
                        unclean -> elect(
                                partitions,
                                partition -> next(
                                        partition,
                                        unclean.contains(partition.id().topic()) && needsUnclean(partition))),
                        context.events());
    }

    /** Gives each partition that has no leader any replica that is alive, whatever its topic's settings say. */
    CompletionStage<Void> electUncleanly(List<ControlledPartition> candidates) {
        return elect(kept(candidates), partition -> next(partition, true));
    }

    /** Hands each partition to its first replica, if that is in sync and not impaired. */
    CompletionStage<Void> electPreferred(List<ControlledPartition> candidates) {
        return elect(
                kept(candidates),
                partition -> partition
                        .state()
                        .flatMap(context.election(partition)::preferred)
                        .filter(next -> !context.cluster().isImpaired(next.leader())));
    }

    /** Stores a new leader epoch for each partition, with a leader and an ISR from the replicas that it is to have. */
    public CompletionStage<Void> beginEpochs(Map<ControlledPartition, ReplicaAssignment> assignments) {
        Map<ControlledPartition, Integer> formerEpochs = new LinkedHashMap<>();
        assignments
                .keySet()
                .forEach(partition ->
                        partition.state().ifPresent(state -> formerEpochs.put(partition, state.leaderEpoch())));
        return change(List.copyOf(formerEpochs.keySet()), partition -> {
            ReplicaAssignment assignment = requireNonNull(assignments.get(partition));
            Election election = context.cluster().election(partition, assignment, context.epoch());
            return partition
                    .state()
                    .filter(state -> state.leaderEpoch() == requireNonNull(formerEpochs.get(partition))
                            || !isConfined(state, assignment))
                    .map(election::confine);
        });
    }

    private static boolean isConfined(PartitionState state, ReplicaAssignment assignment) {
        return assignment.replicas().containsAll(state.isr())
                && assignment
                        .replicas()
                        .containsAll(state.eligibility().holders().keySet());
    }

    private CompletionStage<Void> elect(
            List<ControlledPartition> partitions, Function<ControlledPartition, Optional<PartitionState>> rule) {
        var report = new ElectionReport(context, partitions);
        return change(partitions, rule)
                .thenRunAsync(
                        () -> {
                            partitions.forEach(this::startReplicas);
                            report.log();
                        },
                        context.events());
    }

    /** Stores what the rule decides. After a refusal it reads the state back, and asks the rule again. */
    public CompletionStage<Void> change(
            List<ControlledPartition> partitions, Function<ControlledPartition, Optional<PartitionState>> rule) {
        return change(partitions, rule, 1);
    }

    private CompletionStage<Void> change(
            List<ControlledPartition> partitions,
            Function<ControlledPartition, Optional<PartitionState>> rule,
            int round) {
        List<ControlledPartition> changing = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (ControlledPartition partition : partitions) {
            rule.apply(partition).ifPresent(next -> {
                changing.add(partition);
                changes.add(new Change(partition.id(), next));
            });
        }
        if (changes.isEmpty()) {
            return completedFuture(null);
        }
        if (round > BatchWriter.MAX_ROUNDS) {
            throw new RegistryException("ZooKeeper keeps refusing the state of " + changing.get(0));
        }
        return states.write(changes)
                .thenComposeAsync(
                        applied -> {
                            List<ControlledPartition> doubtful = new ArrayList<>();
                            for (int index = 0; index < changes.size(); index++) {
                                if (applied.get(index)) {
                                    adoptOwn(
                                            changing.get(index),
                                            changes.get(index).state());
                                } else {
                                    doubtful.add(changing.get(index));
                                }
                            }
                            return readBack(doubtful)
                                    .thenComposeAsync(done -> change(doubtful, rule, round + 1), context.events());
                        },
                        context.events());
    }

    /** Also puts back the nodes that somebody has deleted, from what this controller knows. */
    private CompletionStage<Void> readBack(List<ControlledPartition> partitions) {
        Set<ControlledPartition> missing = new LinkedHashSet<>(partitions);
        return read(partitions, (partition, stored) -> {
                    missing.remove(partition);
                    adopt(partition, stored.state());
                })
                .thenComposeAsync(
                        done -> recreate(missing.stream()
                                .filter(partition -> partition.state().isPresent())
                                .toList()),
                        context.events());
    }

    private CompletionStage<Void> recreate(List<ControlledPartition> partitions) {
        if (partitions.isEmpty()) {
            return completedFuture(null);
        }
        LOG.warn(
                "The states of {} partitions, such as {}, have gone from ZooKeeper, and are put back",
                partitions.size(),
                partitions.get(0));
        return states.write(partitions.stream()
                        .map(partition -> new Change(
                                partition.id(),
                                context.election(partition)
                                        .recreate(partition.state().orElseThrow())))
                        .toList())
                .thenComposeAsync(
                        applied -> read(partitions, (partition, stored) -> adopt(partition, stored.state())),
                        context.events());
    }

    private CompletionStage<Void> read(
            List<ControlledPartition> partitions, BiConsumer<ControlledPartition, Stored> reader) {
        return states.read(partitions.stream().map(ControlledPartition::id).toList())
                .thenAcceptAsync(
                        found -> {
                            for (int index = 0; index < partitions.size(); index++) {
                                ControlledPartition partition = partitions.get(index);
                                found.get(index).ifPresent(stored -> reader.accept(partition, stored));
                            }
                        },
                        context.events());
    }

    private void adoptOwn(ControlledPartition partition, PartitionState written) {
        partition.state().ifPresent(former -> context.elections().stored(former, written));
        adopt(partition, written);
    }

    private void adopt(ControlledPartition partition, PartitionState stored) {
        int formerLeader = partition.leader();
        boolean sameEpoch = partition
                .state()
                .filter(former -> former.leaderEpoch() == stored.leaderEpoch())
                .isPresent();
        partition.adopt(stored);
        if (sameEpoch) {
            context.requestBatch().describe(partition);
        } else {
            context.requestBatch().leadershipChanged(partition, formerLeader);
        }
    }

    private Optional<PartitionState> next(ControlledPartition partition, boolean allowUnclean) {
        Election election = context.election(partition);
        if (partition.state().isEmpty()) {
            OptionalInt epoch = partition.firstEpoch();
            if (epoch.isEmpty()) {
                return Optional.empty();
            }
            return epoch.getAsInt() == 0 ? election.first() : Optional.of(election.afterLoss(epoch.getAsInt()));
        }
        PartitionState state = partition.state().get();
        return election.next(state, allowUnclean)
                .or(() -> mayAdmitStaleFollower(partition) ? Optional.of(election.renew(state)) : Optional.empty());
    }

    /** A Kafka leader names no broker epochs, so it could propose a follower for what that had before it restarted. */
    private boolean mayAdmitStaleFollower(ControlledPartition partition) {
        return context.cluster()
                        .broker(partition.leader())
                        .filter(LiveBroker::isKafka)
                        .isPresent()
                && !partition.replicasIn(ReplicaPhase.RETURNING).isEmpty();
    }

    private boolean needsUnclean(ControlledPartition partition) {
        return partition
                .state()
                .filter(context.election(partition)::needsUnclean)
                .isPresent();
    }

    private void startReplicas(ControlledPartition partition) {
        if (partition.state().isEmpty() && partition.firstEpoch().isEmpty()) {
            return;
        }
        for (int broker : partition.replicas()) {
            ReplicaPhase phase = partition.phaseOf(broker);
            if (phase == ReplicaPhase.NEW || phase == ReplicaPhase.RETURNING) {
                context.requestBatch().assignRole(broker, partition);
                partition.replicaStateMachine().onRoleAssigned(broker);
            }
        }
    }

    private static List<ControlledPartition> kept(Collection<ControlledPartition> partitions) {
        return partitions.stream().filter(partition -> !partition.isDeleting()).toList();
    }
}
