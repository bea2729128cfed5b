package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Endpoint;
import io.rookery.registry.Operation;
import io.rookery.registry.Outcome;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Waits;
import io.rookery.registry.Znode;
import io.rookery.registry.Znode.Owner;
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

/** Keeps a broker registered, through expired sessions, until it closes. Any thread may use it. */
public final class BrokerRegistration {
    /** The epoch before the first registration. */
    public static final long NO_EPOCH = -1;

    private static final Logger LOG = LoggerFactory.getLogger(BrokerRegistration.class);
    private static final int CLOSE_WAIT_MILLIS = 2_000;

    private final Registry registry;
    private final Scheduler scheduler;
    private final Clock clock;
    private final BrokerInfo self;
    private final String path;
    private final StandingWatch watch;
    private final CompletableFuture<Void> registered = new CompletableFuture<>();
    private volatile long epoch = NO_EPOCH;
    private volatile long awaitedZxid = NO_EPOCH;

    public BrokerRegistration(Registry registry, Scheduler scheduler, Clock clock, BrokerInfo self) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.clock = clock;
        this.self = self;
        this.path = ZnodePaths.broker(self.id());
        this.watch = new StandingWatch(registry, this::look);
    }

    /** Fails with {@link StartupException} if another session holds the id for twice the session time-out. */
    public CompletionStage<Void> register() {
        watch.start();
        return registered;
    }

    /** The epoch of the latest registration. */
    public long epoch() {
        return epoch;
    }

    /** Removes the registration. If ZooKeeper is out of reach, it soon leaves that to the end of the session. */
    public CompletionStage<Void> close() {
        registered.completeExceptionally(
                new StartupException("Broker " + self.id() + " was stopped before it had registered."));
        CompletionStage<?> removed = watch.stop()
                .thenCompose(idle -> registry.read(path))
                .thenCompose(node -> node.isPresent() && node.get().owner() == Owner.THIS_SESSION
                        ? registry.write(
                                List.of(Operation.delete(path, node.get().version())))
                        : completedFuture(null));
        return Waits.atMost(CLOSE_WAIT_MILLIS, removed, scheduler);
    }

    // Only a read settles who holds the node, as the reply to a write may be lost.
    private CompletionStage<?> look(Runnable onChange) {
        return registry.read(path, onChange).thenCompose(this::react).whenComplete((done, failure) -> {
            if (failure != null) {
                registered.completeExceptionally(failure);
            }
        });
    }

    private CompletionStage<Void> react(Optional<Znode> found) {
        if (found.isEmpty()) {
            return create(List.of());
        }
        Znode node = found.get();
        if (node.owner() == Owner.EARLIER_SESSION) {
            return create(List.of(Operation.delete(path, node.version())));
        }
        if (node.owner() == Owner.THIS_SESSION) {
            adopt(node);
        } else {
            awaitDeparture(node);
        }
        return completedFuture(null);
    }

    private CompletionStage<Void> create(List<Operation> preparation) {
        String json = self.toJson(clock.wallMillis());
        List<Operation> operations = new ArrayList<>(preparation);
        operations.add(Operation.createEphemeral(path, json));
        // Kafka's registrations start at version 1.
        operations.add(Operation.set(path, json, 0));
        return registry.write(operations).thenAccept(outcome -> {
            if (outcome.status() == Outcome.Status.NO_NODE && preparation.isEmpty()) {
                outcome.orThrow(path);
            }
        });
    }

    private void adopt(Znode node) {
        if (epoch != node.createdZxid()) {
            epoch = node.createdZxid();
            LOG.info("Registered as broker {} with epoch {} at {}", self.id(), epoch, self.endpoints());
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
        LOG.info("Broker id {} is still registered at {}; waiting for that session to expire", self.id(), holder);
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
}
