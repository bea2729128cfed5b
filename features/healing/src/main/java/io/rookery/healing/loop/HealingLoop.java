package io.rookery.healing.loop;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.controller.Controller;
import io.rookery.controller.context.ControllerMovedException;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.HealingHooks;
import io.rookery.controller.healing.OwnReassignment;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs on the active controller. A round gathers the facts, asks the policies in order of urgency, and has the controller
 * carry out their actions. Rounds follow changes, so a cluster that is idle and well has none. Any thread may call it.
 */
public final class HealingLoop {
    private static final Logger LOG = LoggerFactory.getLogger(HealingLoop.class);
    private static final long SETTLE_MILLIS = 1_000;
    // A round looks at every partition, so a larger cluster has fewer of them.
    private static final int PARTITIONS_PER_MILLISECOND_OF_PAUSE = 20;
    private static final long RETRY_MILLIS = 10_000;
    private static final long LONGEST_WAIT_MILLIS = 3_600_000;

    /** A reassignment that is to be carried out, and why. */
    private record Step(OwnReassignment reassignment, String reason) {}

    /** What a round has decided so far. */
    private record Agenda(Map<TopicPartition, Step> steps, List<HealingJournal.OwnedHold> holds) {}

    private final BrokerContext context;
    private final Controller controller;
    private final List<HealingPolicy> policies;
    private final HealingJournal journal;
    private final ThrottleAdjuster throttles = new ThrottleAdjuster();
    private CompletionStage<Void> lastRound = completedFuture(null);
    private Timer timer = Timer.NONE;
    private long dueMillis = Long.MAX_VALUE;
    private boolean closed;
    private volatile boolean paused;

    /** @param policies the most urgent first: it has the first word on a partition */
    public HealingLoop(BrokerContext context, Controller controller, List<HealingPolicy> policies) {
        this.context = context;
        this.controller = controller;
        this.policies = policies;
        this.journal = new HealingJournal(context.environment().clock());
    }

    public void start() {
        context.metadata().onChange((before, after) -> {
            if (before.controllerId() == context.brokerId() || after.controllerId() == context.brokerId()) {
                wakeSoon();
            }
        });
        context.settingsInForce().onChange(settings -> wakeSoon());
    }

    public synchronized void close() {
        closed = true;
        timer.cancel();
    }

    public HealingJournal journal() {
        return journal;
    }

    /** False also on a broker that is not the controller. */
    public boolean isPaused() {
        return paused;
    }

    /** Completes after a round that begins after this call, whether that succeeds or not. */
    public synchronized CompletionStage<Void> runRound() {
        lastRound = lastRound.thenComposeAsync(done -> round(), workers()).exceptionally(failure -> {
            Throwable cause = Stages.cause(failure);
            if (!(cause instanceof ControllerMovedException || cause instanceof RegistryClosedException)) {
                LOG.error("A round of healing has failed, and is tried again", cause);
            }
            wakeIn(RETRY_MILLIS);
            return null;
        });
        return lastRound;
    }

    private void wakeSoon() {
        wakeIn(SETTLE_MILLIS + context.metadata().snapshot().partitionCount() / PARTITIONS_PER_MILLISECOND_OF_PAUSE);
    }

    private synchronized void wakeIn(long delayMillis) {
        long boundedMillis = Math.min(delayMillis, LONGEST_WAIT_MILLIS);
        if (!closed && delayMillis != HealingDecision.NEVER && now() + boundedMillis < dueMillis) {
            dueMillis = now() + boundedMillis;
            timer.cancel();
            timer = context.scheduler().after(boundedMillis, this::runRound);
        }
    }

    private CompletionStage<Void> round() {
        synchronized (this) {
            timer.cancel();
            dueMillis = Long.MAX_VALUE;
            if (closed) {
                return completedFuture(null);
            }
        }
        Optional<HealingHooks> active = controller.healing();
        if (active.isEmpty()) {
            paused = false;
            journal.clear();
            return completedFuture(null);
        }
        HealingHooks hooks = active.get();
        return hooks.facts()
                .thenCombineAsync(
                        new AwaitedBrokers(context.registry()).refusal(),
                        (cluster, awaited) -> begin(cluster, awaited.isPresent()),
                        workers())
                .thenCompose(round -> rememberRacks(hooks, round.cluster())
                        .thenComposeAsync(done -> decide(round), workers())
                        .thenCompose(agenda -> carryOut(hooks, round, agenda)));
    }

    private HealingRound begin(ClusterFacts cluster, boolean brokersAreAwaited) {
        paused = cluster.state().pause().isPresent();
        journal.follow(cluster);
        return new HealingRound(
                cluster,
                now(),
                HealingRound.obstacleIn(cluster, brokersAreAwaited),
                () -> new BrokerQuestions(context).disks(cluster.brokers().values()));
    }

    private static CompletionStage<Void> rememberRacks(HealingHooks hooks, ClusterFacts cluster) {
        Map<Integer, String> racks = new TreeMap<>();
        Stream.concat(cluster.brokers().keySet().stream(), cluster.goneBrokers().keySet().stream())
                .forEach(broker -> cluster.rackOf(broker).ifPresent(rack -> racks.put(broker, rack)));
        return racks.equals(cluster.state().racks())
                ? completedFuture(null)
                : hooks.update(state -> state.withRacks(racks));
    }

    private CompletionStage<Agenda> decide(HealingRound round) {
        var agenda = new Agenda(new LinkedHashMap<>(), new ArrayList<>());
        CompletionStage<Void> asked = completedFuture(null);
        for (HealingPolicy policy : policies) {
            asked = asked.thenCompose(done -> policy.decide(round))
                    .thenAccept(decision -> take(policy.owner(), decision, round, agenda));
        }
        return asked.thenCompose(done -> adjustThrottles(round, agenda)).thenApply(done -> agenda);
    }

    private void take(ReassignmentOwner owner, HealingDecision decision, HealingRound round, Agenda agenda) {
        long throttle = context.settings().get(HealingSettings.THROTTLE);
        List<TopicPartition> blocked = new ArrayList<>();
        for (HealingDecision.Action action : decision.actions()) {
            PartitionFacts partition = action.partition();
            if (partition.isOwnedBy(ReassignmentOwner.REQUEST)
                    && !partition.assignment().provisional()) {
                continue;
            }
            if (round.obstacle().isPresent() && !action.isCancellation()) {
                blocked.add(partition.id());
            } else {
                agenda.steps()
                        .putIfAbsent(
                                partition.id(),
                                new Step(
                                        new OwnReassignment(partition, action.target(), owner, throttle),
                                        action.reason()));
            }
        }
        decision.holds().forEach(hold -> agenda.holds().add(new HealingJournal.OwnedHold(owner, hold)));
        if (!blocked.isEmpty()) {
            agenda.holds()
                    .add(new HealingJournal.OwnedHold(
                            owner, new HealingDecision.Hold(round.obstacle().orElseThrow(), blocked)));
            wakeIn(RETRY_MILLIS);
        }
        wakeIn(decision.lookAgainMillis());
    }

    private CompletionStage<Void> adjustThrottles(HealingRound round, Agenda agenda) {
        List<PartitionFacts> copies = round.cluster().partitions().stream()
                .filter(ThrottleAdjuster::isOwnCopy)
                .toList();
        if (!copies.isEmpty()) {
            wakeIn(ThrottleAdjuster.CHECK_MILLIS);
        }
        CompletionStage<DiskFacts> disks = copies.isEmpty() ? completedFuture(DiskFacts.UNKNOWN) : round.disks();
        return disks.thenAccept(sizes -> throttles
                .adjust(copies, sizes, context.settings().get(HealingSettings.THROTTLE), round.nowMillis())
                .forEach(change -> agenda.steps()
                        .putIfAbsent(
                                change.reassignment().partition().id(),
                                new Step(change.reassignment(), change.reason()))));
    }

    private CompletionStage<Void> carryOut(HealingHooks hooks, HealingRound round, Agenda agenda) {
        List<OwnReassignment> reassignments =
                agenda.steps().values().stream().map(Step::reassignment).toList();
        CompletionStage<Map<TopicPartition, ApiError>> outcomes = reassignments.isEmpty()
                ? completedFuture(Map.of())
                : hooks.reassign(reassignments, round.cluster().state());
        return outcomes.thenAcceptAsync(
                found -> {
                    agenda.steps().forEach((id, step) -> note(step, found.get(id), agenda));
                    journal.hold(agenda.holds());
                },
                workers());
    }

    private void note(Step step, @Nullable ApiError outcome, Agenda agenda) {
        OwnReassignment own = step.reassignment();
        if (outcome == null) {
            wakeSoon();
        } else if (outcome.isFailure()) {
            agenda.holds()
                    .add(new HealingJournal.OwnedHold(
                            own.owner(),
                            new HealingDecision.Hold(
                                    String.valueOf(outcome.message()),
                                    List.of(own.partition().id()))));
            wakeIn(RETRY_MILLIS);
        } else {
            journal.carriedOut(own, step.reason());
        }
    }

    private Executor workers() {
        return context.scheduler().workers();
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
