package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Endpoint;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Waits;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.Znode;
import io.rookery.registry.Znode.Owner;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a broker registered, through expired sessions and evictions, until it closes. Any thread may use it. */
public final class BrokerRegistration {
    /** The epoch before the first registration. */
    public static final long NO_EPOCH = -1;

    private static final Logger LOG = LoggerFactory.getLogger(BrokerRegistration.class);
    private static final int CLOSE_WAIT_MILLIS = 2_000;
    private static final int RETRY_MILLIS = 5_000;
    // Without a lease only the end of the session removes a broker, and each request puts that off for far longer.
    private static final long SESSION_NOTICE_MILLIS = 500;

    private final Registry registry;
    private final Scheduler scheduler;
    private final Clock clock;
    private final Optional<LeaseConfig> leaseConfig;
    private final EvictionLeaseStore leases;
    private final String path;
    private final StandingWatch watch;
    private final CompletableFuture<Void> registered = new CompletableFuture<>();
    private volatile Runnable lossListener = () -> {};
    private volatile Optional<EvictionLease> lease = Optional.empty();
    private volatile BrokerInfo self;
    private volatile List<Endpoint> advertised;
    private volatile long epoch = NO_EPOCH;
    private volatile long awaitedZxid = NO_EPOCH;

    public BrokerRegistration(
            Registry registry, Scheduler scheduler, Clock clock, BrokerInfo self, Optional<LeaseConfig> leaseConfig) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.clock = clock;
        this.self = self;
        this.advertised = self.endpoints();
        this.leaseConfig = leaseConfig;
        this.leases = new EvictionLeaseStore(registry);
        this.path = ZnodePaths.broker(self.id());
        this.watch = new StandingWatch(registry, this::look);
    }

    /** Fails with {@link StartupException} if another session holds the id for twice the session time-out. */
    public CompletionStage<Void> register() {
        watch.start();
        return registered;
    }

    /** Changes the endpoints in place, so that the broker keeps its epoch and its roles. One thread at a time may call it. */
    public void advertise(List<Endpoint> endpoints) {
        boolean changed = !endpoints.equals(advertised);
        advertised = endpoints;
        if (changed && epoch != NO_EPOCH) {
            watch.lookAgain();
        }
    }

    /** The listener runs when the broker finds that others may have taken its place, before it registers again. */
    public void onLoss(Runnable listener) {
        lossListener = listener;
    }

    /** The epoch of the latest registration. */
    public long epoch() {
        return epoch;
    }

    /** The epoch since which this broker's logs have lost nothing. Ask once it is registered. */
    public long intactSince() {
        return new LiveBroker(self, epoch).intactSince();
    }

    /** How long the registration lasts at least, from the call of a {@link #confirm} that succeeds. */
    public long noticeMillis() {
        return leaseConfig.map(LeaseConfig::noticeMillis).orElse(SESSION_NOTICE_MILLIS);
    }

    /**
     * The epoch of the registration that ZooKeeper holds, or {@link #NO_EPOCH} if it is gone or challenged.
     *
     * @param ofQuorum whether to pay for a write, which also exposes a ZooKeeper leader that has been deposed unawares
     */
    public CompletionStage<Long> confirm(boolean ofQuorum) {
        Optional<EvictionLease> held = lease;
        // A lease is created and deleted in one write with its registration.
        String own = held.map(EvictionLease::path).orElse(path);
        CompletionStage<?> current = ofQuorum
                ? registry.write(List.of(ZnodeOperation.check(own, ZnodeOperation.ANY_VERSION)))
                : registry.catchUp();
        return current.thenCompose(done -> registry.read(own))
                .thenApply(found -> found.filter(node -> node.owner() == Owner.THIS_SESSION)
                        .filter(node -> held.isEmpty() || !EvictionLeaseStore.isChallenged(node))
                        .map(Znode::createdZxid)
                        .orElse(NO_EPOCH));
    }

    /** Removes the registration. If ZooKeeper is out of reach, it soon leaves that to the end of the session. */
    public CompletionStage<Void> close() {
        registered.completeExceptionally(
                new StartupException("Broker " + self.id() + " was stopped before it had registered."));
        CompletionStage<?> removed = watch.stop()
                .thenCompose(idle -> {
                    giveUpLease();
                    return registry.read(path);
                })
                .thenCompose(node -> node.isPresent() && node.get().owner() == Owner.THIS_SESSION
                        ? registry.write(
                                List.of(ZnodeOperation.delete(path, node.get().version())))
                        : completedFuture(null));
        return Waits.atMost(CLOSE_WAIT_MILLIS, removed, scheduler);
    }

    // Only a read settles who holds the node, as the reply to a write may be lost.
    private CompletionStage<?> look(Runnable onChange) {
        return registry.read(path, onChange)
                .thenCompose(found -> react(found, onChange))
                .whenComplete((done, failure) -> {
                    if (failure != null && !registered.completeExceptionally(failure) && epoch != NO_EPOCH) {
                        // No watch tells when a denial has been mended.
                        scheduler.after(RETRY_MILLIS, watch::lookAgain);
                    }
                });
    }

    private CompletionStage<Void> react(Optional<Znode> found, Runnable onChange) {
        if (epoch != NO_EPOCH
                && found.filter(node -> node.owner() != Owner.OTHER_SESSION).isEmpty()) {
            LOG.warn("Broker {} was evicted, or its session has ended. It steps down and registers again.", self.id());
            lossListener.run();
        }
        if (found.isEmpty()) {
            return create(List.of());
        }
        Znode node = found.get();
        if (node.owner() == Owner.EARLIER_SESSION) {
            return create(List.of(ZnodeOperation.delete(path, node.version())));
        }
        if (node.owner() == Owner.THIS_SESSION) {
            adopt(node);
            return lease.map(own -> leases.answer(own, onChange))
                    .orElseGet(() -> completedFuture(null))
                    .thenCompose(answered -> updateEndpoints(node));
        }
        awaitDeparture(node);
        return completedFuture(null);
    }

    private CompletionStage<Void> create(List<ZnodeOperation> preparation) {
        giveUpLease();
        lease = leaseConfig.map(config -> EvictionLease.random(self.id(), config.random()));
        String json = json();
        List<ZnodeOperation> operations = new ArrayList<>(preparation);
        operations.add(ZnodeOperation.createEphemeral(path, json));
        // Kafka's registrations start at version 1.
        operations.add(ZnodeOperation.set(path, json, 0));
        lease.ifPresent(own -> operations.add(ZnodeOperation.createEphemeral(own.path(), "")));
        CompletionStage<Void> ready = lease.isPresent() ? leases.createParent() : completedFuture(null);
        return ready.thenCompose(done -> registry.write(operations)).thenAccept(outcome -> {
            if (outcome.status() == WriteOutcome.Status.NO_NODE && preparation.isEmpty()) {
                outcome.orThrow(path);
            }
        });
    }

    // If the write is refused, the node has changed, and the watch brings another look.
    private CompletionStage<Void> updateEndpoints(Znode node) {
        if (BrokerInfo.of(node).endpoints().equals(advertised)) {
            return completedFuture(null);
        }
        List<ZnodeOperation> operations = new ArrayList<>();
        // The version alone would also fit a successor's registration.
        lease.ifPresent(own -> operations.add(ZnodeOperation.check(own.path(), ZnodeOperation.ANY_VERSION)));
        operations.add(ZnodeOperation.set(path, json(), node.version()));
        return registry.write(operations).thenAccept(outcome -> {});
    }

    private String json() {
        return self.with(advertised).toJson(clock.wallMillis(), lease, noticeMillis());
    }

    // A lease that outlived its registration would let an accuser remove the next one.
    private void giveUpLease() {
        lease.ifPresent(own -> registry.write(List.of(ZnodeOperation.delete(own.path(), ZnodeOperation.ANY_VERSION))));
    }

    private void adopt(Znode node) {
        if (epoch != node.createdZxid()) {
            epoch = node.createdZxid();
            // A lost session costs the logs nothing, so later registrations point back to this one.
            self = self.at(epoch);
            LOG.info("Registered as broker {} with epoch {} at {}", self.id(), epoch, advertised);
            registered.complete(null);
        }
    }

    // After a kill, the node outlives its process by up to a session time-out.
    private void awaitDeparture(Znode node) {
        if (awaitedZxid == node.createdZxid()) {
            return;
        }
        awaitedZxid = node.createdZxid();
        List<Endpoint> holder = BrokerInfo.of(node).endpoints();
        LOG.info("Broker id {} is still registered at {}; waiting for that registration to end", self.id(), holder);
        if (epoch == NO_EPOCH && directoryOf(BrokerInfo.of(node)).equals(directoryOf(self))) {
            leaseConfig.ifPresent(config -> EvictionLease.of(node).ifPresent(held -> evictPredecessor(held, config)));
        }
        long patienceMillis = 2L * registry.sessionTimeoutMillis();
        // ZooKeeper is asked once more: while it is out of reach, the node may have gone unseen.
        scheduler.after(
                patienceMillis,
                () -> registry.read(path).thenAccept(now -> {
                    var taken = new StartupException(
                            "Broker id %d is in use by the broker at %s, which stayed registered for %d ms. Stop that broker, or give this one another broker.id."
                                    .formatted(self.id(), holder, patienceMillis));
                    boolean stillHeld = now.filter(found -> found.createdZxid() == node.createdZxid())
                            .isPresent();
                    if (stillHeld && registered.completeExceptionally(taken)) {
                        watch.cancel();
                    }
                }));
    }

    // This process holds the directory's lock, so the other is dead, unless it has the same path on another machine.
    private void evictPredecessor(EvictionLease held, LeaseConfig config) {
        leases.challenge(held, self.id())
                .thenAccept(challenge -> challenge.ifPresent(open -> scheduler.after(
                        Math.max(config.answerMillis(), open.noticeMillis()), () -> leases.evict(open))));
    }

    private static Optional<String> directoryOf(BrokerInfo broker) {
        return broker.rookery().map(RookeryInfo::directory);
    }
}
