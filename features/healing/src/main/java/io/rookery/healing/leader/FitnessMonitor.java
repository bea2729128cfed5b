package io.rookery.healing.leader;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.controller.Controller;
import io.rookery.network.Transport;
import io.rookery.protocol.TopicPartition;
import io.rookery.replication.replica.Replicas;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has this broker's peers check it when its writes stall or its neighbours fall silent, and acts on their answers. The
 * broker judges itself, so one that is paused accuses nobody. It ticks only while there are writes or there is trouble.
 */
final class FitnessMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(FitnessMonitor.class);
    private static final int ISOLATED_TICKS = 3;
    private static final int MAX_PAUSE_TICKS = 8 * Backlog.STALL_TICKS;

    private final BrokerContext context;
    private final Controller controller;
    private final Executor lane;
    private final int tickMillis;
    private final StallDetector stalls;
    private final OwnImpairment impairment;
    private final AtomicLong checks = new AtomicLong();
    private @Nullable PendingPeerCheck pending;
    private Set<TopicPartition> checkedStalls = Set.of();
    private boolean checkedDisk;
    private boolean isolated;
    private int isolatedTicks;
    private int pauseTicks;
    private int pauseTicksLeft;
    private long lastTickMillis;
    private boolean pausedDuringCheck;
    private boolean ticking;
    private boolean closed;

    FitnessMonitor(
            BrokerContext context,
            Replicas replicas,
            Controller controller,
            Transport transport,
            UncopiedWrites uncopied,
            Executor lane) {
        this.context = context;
        this.controller = controller;
        this.lane = lane;
        this.tickMillis = context.settings().get(HandoverSettings.STALL_MS) / Backlog.STALL_TICKS;
        this.stalls = new StallDetector(context, lane, this::wake);
        this.impairment = new OwnImpairment(
                context,
                replicas,
                controller,
                stalls,
                new StoredLeaders(context, controller, transport, stalls, lane),
                uncopied);
        replicas.onAdded(stalls::awaitWrites);
    }

    // Any thread may call the next four.
    long checks() {
        return checks.get();
    }

    boolean isImpaired() {
        return impairment.isActive();
    }

    void setIsolated(boolean silent) {
        lane.execute(() -> {
            isolated = silent;
            wake();
        });
    }

    void close() {
        lane.execute(() -> {
            closed = true;
            if (pending != null) {
                pending.cancel();
            }
            stalls.close();
        });
    }

    private void wake() {
        if (!ticking && !closed) {
            ticking = true;
            lastTickMillis = now();
            tick();
        }
    }

    private void tick() {
        if (closed) {
            return;
        }
        pausedDuringCheck |= isLate();
        lastTickMillis = now();
        stalls.sample();
        isolatedTicks = isolated ? isolatedTicks + 1 : 0;
        impairment.tick();
        if (pending != null) {
            pending.tick();
        } else {
            checkIfDue();
        }
        ticking = pending != null || isolated || impairment.isActive() || !stalls.isIdle();
        if (ticking) {
            context.scheduler().after(tickMillis, () -> lane.execute(this::tick));
        }
    }

    private void checkIfDue() {
        Set<TopicPartition> stalled = stalls.withStalledFollowers();
        boolean disk = stalls.isDiskStalled();
        boolean cutOff = isolatedTicks >= ISOLATED_TICKS;
        boolean suspect = disk || cutOff || !stalled.isEmpty();
        boolean news = (disk && !checkedDisk) || isolatedTicks == ISOLATED_TICKS || !checkedStalls.containsAll(stalled);
        if (!impairment.isActive() && (news || !suspect)) {
            pauseTicks = 0;
            pauseTicksLeft = 0;
            checkedStalls = stalled;
            checkedDisk = disk;
        }
        if ((suspect || impairment.isActive()) && pauseTicksLeft-- <= 0) {
            boolean askAll = disk || cutOff || impairment.isActive();
            open(askAll ? Set.of() : replicasOf(stalled), disk || impairment.isOfDisk());
        }
    }

    private void open(Set<Integer> followers, boolean withDisks) {
        String name = context.brokerId() + "-" + context.otherBrokers().brokerEpoch() + "-" + checks.incrementAndGet();
        pausedDuringCheck = false;
        pending = new PendingPeerCheck(context, lane, this::conclude);
        pending.open(new PendingPeerCheck.Question(
                name, followers, controller.status().holder().orElse(-1), withDisks, tickMillis));
    }

    private void conclude(PendingPeerCheck.Outcome outcome) {
        pending = null;
        if (pausedDuringCheck || isLate()) {
            // The peers have timed the pause, which is over. If it was long, evicting this broker was their business.
            LOG.info(
                    "Broker {} discards the answers to a peer check, as it has been held up meanwhile",
                    context.brokerId());
            return;
        }
        boolean wasImpaired = impairment.isActive();
        boolean atFault = outcome.result()
                .filter(result -> actOnFault(result, outcome.others()))
                .isPresent();
        if (!atFault) {
            stalls.stopDoubting();
            if (wasImpaired) {
                outcome.result()
                        .ifPresentOrElse(
                                result -> impairment.onNoFault(!stalls.isDiskStalled() && result.showsRecovery()),
                                impairment::onNoCheck);
            } else if (pauseTicks < MAX_PAUSE_TICKS) {
                outcome.result()
                        .filter(result -> !result.answers().isEmpty())
                        .ifPresent(result -> LOG.info(
                                "A peer check finds no fault with broker {}: {}",
                                context.brokerId(),
                                result.describe()));
            }
        }
        // The first check may have asked only a few brokers, so the second follows at once.
        pauseTicks = impairment.isActive()
                ? (wasImpaired ? Backlog.STALL_TICKS : 0)
                : Math.min(MAX_PAUSE_TICKS, 2 * pauseTicks + 1);
        pauseTicksLeft = pauseTicks;
    }

    /** A disk must still be stalled. A choked link lets a write through now and then, so there the probes alone decide. */
    private boolean actOnFault(PeerCheckResult result, Set<Integer> others) {
        boolean diskSuspect = stalls.isWriteStalled() || (stalls.isDiskStalled() && result.isOwnDiskBad());
        Optional<PeerCheckResult.Finding> ofDisk =
                diskSuspect && result.check().withDisks() ? result.diskFault(others) : Optional.empty();
        Optional<PeerCheckResult.Finding> finding = ofDisk.or(result::linkFault);
        finding.ifPresent(found -> impairment.onFault(found, result.silentPeers(), ofDisk.isPresent()));
        return finding.isPresent();
    }

    private Set<Integer> replicasOf(Set<TopicPartition> partitions) {
        ClusterSnapshot snapshot = context.metadata().snapshot();
        return partitions.stream()
                .flatMap(id -> snapshot.partition(id).stream())
                .flatMap(known -> known.replicas().stream())
                .collect(Collectors.toSet());
    }

    private boolean isLate() {
        return now() - lastTickMillis > 3L * tickMillis;
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
