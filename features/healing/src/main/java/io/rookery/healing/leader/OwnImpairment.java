package io.rookery.healing.leader;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.controller.Controller;
import io.rookery.protocol.Impairment;
import io.rookery.registry.handover.ImpairedBroker;
import io.rookery.registry.handover.ImpairedBrokerStore;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Stages;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this broker does from the check that finds it at fault until it has recovered. It lives on the hand-over lane. */
final class OwnImpairment {
    private static final Logger LOG = LoggerFactory.getLogger(OwnImpairment.class);

    private final BrokerContext context;
    private final Replicas replicas;
    private final Controller controller;
    private final StallDetector stalls;
    private final StoredLeaders storedLeaders;
    private final UncopiedWrites uncopied;
    private final ImpairedBrokerStore store;
    private final RecoveryTime recovery;
    private CompletionStage<?> writes = completedFuture(null);
    private volatile @Nullable ImpairedBroker report;
    private @Nullable ImpairedBroker published;
    private List<Replica> leaders = List.of();
    private int handoverTicksLeft;
    private int catchUpTicksLeft;
    private boolean ofDisk;

    OwnImpairment(
            BrokerContext context,
            Replicas replicas,
            Controller controller,
            StallDetector stalls,
            StoredLeaders storedLeaders,
            UncopiedWrites uncopied) {
        this.context = context;
        this.replicas = replicas;
        this.controller = controller;
        this.stalls = stalls;
        this.storedLeaders = storedLeaders;
        this.uncopied = uncopied;
        this.store = new ImpairedBrokerStore(context.registry());
        this.recovery = new RecoveryTime(context.settings().get(HandoverSettings.RECOVERY_MS));
    }

    /** Any thread may ask. */
    boolean isActive() {
        return report != null;
    }

    /** Whether recovery needs a good disk. */
    boolean isOfDisk() {
        return ofDisk;
    }

    /** @param silent the peers that have not answered, of which the last check's word still holds */
    void onFault(PeerCheckResult.Finding finding, Set<Integer> silent, boolean disk) {
        ImpairedBroker before = report;
        Set<Integer> peers = new TreeSet<>(finding.peers());
        if (before == null) {
            recovery.onImpaired(now());
            LOG.warn(
                    "Broker {} gives up its leaderships, as {}. The brokers {} are well. It takes part again once it has been well for {} ms.",
                    context.brokerId(),
                    disk
                            ? "its disk is too slow to commit writes"
                            : "the brokers " + peers + " cannot reach it in time",
                    finding.wellPeers(),
                    recovery.millis());
        } else {
            before.peers().stream().filter(silent::contains).forEach(peers::add);
        }
        ofDisk |= disk;
        recovery.onCheck(false, now());
        // A controller that cannot reach the next leaders cannot tell them to lead.
        controller.standAside(finding.reason().description());
        update(finding.reason(), peers, finding.wellPeers());
        if (before == null || !before.equals(report)) {
            leaders = replicas.all().stream()
                    .filter(Replica::isLeader)
                    .sorted(Comparator.comparing(Replica::id))
                    .toList();
            stalls.holdAcksForHandover(leaders);
            leaders.forEach(leader -> leader.leaderAcks().awaitCopies());
            storedLeaders.expectHandoverOf(leaders);
            handoverTicksLeft = WatchedReplica.MAX_HOLD_TICKS;
        }
        if (finding.reason() == Impairment.CUT_OFF) {
            publish();
        }
    }

    /** The report stays until the broker has recovered, but names no successors, so that it moves nothing more. */
    void onNoFault(boolean well) {
        ImpairedBroker before = requireNonNull(report);
        update(before.reason(), before.peers(), Set.of());
        endIfRecovered(well);
    }

    /**
     * There is no controller that acts on reports. If one is just being elected, it must find this one unchanged. If none
     * comes, the broker must not stay out of its ISRs for ever.
     */
    void onNoCheck() {
        ImpairedBroker before = requireNonNull(report);
        update(before.reason(), before.peers(), before.wellPeers());
        endIfRecovered(true);
    }

    /** A slow broker's report goes out only now, once its followers have copied all of its acknowledged writes that they can. */
    void tick() {
        if (!Objects.equals(report, published) && areFollowersCatchingUp()) {
            stalls.holdAcksForHandover(leaders);
            return;
        }
        publish();
        if (handoverTicksLeft > 0) {
            handoverTicksLeft--;
            storedLeaders.catchUp(leaders);
        }
    }

    // The longer they have been at it, the longer a gap between their fetches may be.
    private boolean areFollowersCatchingUp() {
        boolean any = false;
        for (Replica leader : leaders) {
            any |= leader.leaderAcks().takeCatchUp();
        }
        catchUpTicksLeft =
                any ? Math.min(Backlog.STALL_TICKS, catchUpTicksLeft + 1) : Math.max(0, catchUpTicksLeft - 1);
        return catchUpTicksLeft > 0;
    }

    private void publish() {
        ImpairedBroker current = report;
        if (current != null && !current.equals(published)) {
            ImpairedBroker former = published;
            published = current;
            write(() -> store.put(current));
            if (former != null && former.epoch() != current.epoch()) {
                write(() -> store.withdraw(former));
            }
        }
    }

    private void endIfRecovered(boolean well) {
        if (!recovery.onCheck(well, now())) {
            return;
        }
        LOG.info("Broker {} is well again. It rejoins its ISRs, and may lead.", context.brokerId());
        ImpairedBroker former = published;
        if (former != null) {
            write(() -> store.withdraw(former));
        }
        report = null;
        published = null;
        ofDisk = false;
        handoverTicksLeft = 0;
        leaders = List.of();
        storedLeaders.expectHandoverOf(leaders);
        uncopied.onRecovered();
        replicas.all().forEach(replica -> replica.setSparesCopying(false));
    }

    private void update(Impairment reason, Set<Integer> peers, Set<Integer> wellPeers) {
        report = new ImpairedBroker(context.brokerId(), context.otherBrokers().brokerEpoch(), reason, peers, wellPeers);
        CompletionStage<Void> noted = uncopied.onImpaired();
        write(() -> noted);
        List<Replica> all = allReplicas();
        all.forEach(replica -> replica.setSparesCopying(
                replica.isLeader() || peers.contains(replica.term().leader())));
        storedLeaders.catchUp(all);
    }

    private List<Replica> allReplicas() {
        return replicas.all().stream().sorted(Comparator.comparing(Replica::id)).toList();
    }

    private void write(Supplier<CompletionStage<Void>> next) {
        writes = writes.thenCompose(previous -> next.get()).exceptionally(failure -> {
            LOG.warn(
                    "Broker {} cannot report its state in ZooKeeper: {}",
                    context.brokerId(),
                    Stages.cause(failure).toString());
            return null;
        });
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
