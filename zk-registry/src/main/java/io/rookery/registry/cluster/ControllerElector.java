package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.Registry;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Subscription;
import io.rookery.registry.Waits;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps trying to make this broker the controller, by creating {@code /controller}. Its methods and its listener all run on the given lane. */
public final class ControllerElector {
    /** Hears, in turn, that this broker has become the controller and that it has ceased to be. */
    public interface Listener {
        void elected(ControllerEpoch epoch);

        void deposed(String reason);

        /** ZooKeeper has denied a claim or a resignation. The next attempt comes at the end of an {@link #abstain}. */
        void denied(Throwable fault);
    }

    private static final Logger LOG = LoggerFactory.getLogger(ControllerElector.class);
    private static final int CHECK_MILLIS = 1_000;

    private final Registry registry;
    private final Scheduler scheduler;
    private final Executor lane;
    private final Clock clock;
    private final int brokerId;
    private final Listener listener;
    private final StandingWatch watch;
    private Subscription sessions = () -> {};
    private Timer abstention = Timer.NONE;
    private boolean abstaining;
    private boolean started;
    private boolean holdsNode;
    private volatile OptionalInt holder = OptionalInt.empty();
    private boolean active;
    private boolean withdrawn;
    private long lastWinningZxid = -1;

    public ControllerElector(
            Registry registry, Scheduler scheduler, Executor lane, Clock clock, int brokerId, Listener listener) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.lane = lane;
        this.clock = clock;
        this.brokerId = brokerId;
        this.listener = listener;
        this.watch = new StandingWatch(registry, this::lookOrReport);
    }

    /** The stage completes when this broker is the controller, or has seen that another is. */
    public CompletionStage<?> start() {
        sessions = registry.onSessionExpired(() -> lane.execute(() -> {
            holdsNode = false;
            deactivate("the ZooKeeper session expired");
        }));
        return watch.start();
    }

    /** Stops being the controller, if it is, and calls an election in which this broker stands like any other. */
    public void resign(String reason) {
        deactivate(reason);
        watch.lookAgain();
        long zxid = lastWinningZxid;
        scheduler.after(registry.sessionTimeoutMillis(), () -> lane.execute(() -> forceRelease(zxid)));
    }

    /** Stays out of elections for this long, so that another broker wins. */
    public void abstain(long millis) {
        abstaining = true;
        abstention.cancel();
        abstention = scheduler.after(
                millis,
                () -> lane.execute(() -> {
                    abstaining = false;
                    watch.lookAgain();
                }));
    }

    /** The broker that was the controller at the last look. Any thread may ask. */
    public OptionalInt holder() {
        return holder;
    }

    /** Stops being the controller, if it is, deletes its node and stands no more. */
    public CompletionStage<Void> withdraw() {
        withdrawn = true;
        sessions.cancel();
        abstention.cancel();
        deactivate("the broker is stopping");
        return watch.stop()
                .thenCompose(idle -> ControllerNode.read(registry, null))
                .thenCompose(controllerNode -> controllerNode.isOwn()
                        ? registry.write(controllerNode.vacate()).thenAccept(outcome -> {})
                        : completedFuture(null));
    }

    private CompletionStage<Void> lookOrReport(Runnable onChange) {
        return look(onChange)
                .handleAsync(
                        (done, failure) -> {
                            if (failure != null) {
                                Throwable fault = Stages.cause(failure);
                                if (!started || withdrawn || fault instanceof RegistryClosedException) {
                                    throw new CompletionException(fault);
                                }
                                listener.denied(fault);
                                forceRelease(lastWinningZxid);
                            }
                            started = true;
                            return null;
                        },
                        lane);
    }

    /**
     * Ends the session if that is the only way left to remove its {@code /controller}. It costs this broker its registration too, so
     * it is not done in an outage, nor by a broker that is known to be alone.
     */
    private void forceRelease(long zxid) {
        if (!isStuckWith(zxid)) {
            return;
        }
        if (!registry.isConnected()) {
            scheduler.after(CHECK_MILLIS, () -> lane.execute(() -> forceRelease(zxid)));
            return;
        }
        CompletableFuture<Boolean> alone = registry.children(ZnodePaths.BROKER_IDS)
                .thenApply(ids -> ids.stream().allMatch(Integer.toString(brokerId)::equals))
                .exceptionally(unknown -> false)
                .toCompletableFuture();
        Waits.atMost(CHECK_MILLIS, alone, scheduler)
                .thenRunAsync(
                        () -> {
                            if (isStuckWith(zxid) && !alone.getNow(false)) {
                                LOG.error(
                                        "Broker {} cannot delete {}, so it ends its ZooKeeper session",
                                        brokerId,
                                        ZnodePaths.CONTROLLER);
                                holdsNode = false;
                                registry.endSession();
                            }
                        },
                        lane);
    }

    private boolean isStuckWith(long zxid) {
        return holdsNode && !active && !withdrawn && zxid == lastWinningZxid;
    }

    // The outcome of a write is always learnt by reading, so a lost reply changes nothing.
    private CompletionStage<Void> look(Runnable onChange) {
        return ControllerNode.read(registry, onChange)
                .thenApplyAsync(this::react, lane)
                .thenCompose(operations -> operations.isEmpty()
                        ? completedFuture(null)
                        : registry.write(operations).thenCompose(outcome -> look(onChange)));
    }

    /** Becomes the controller or ceases to be, as the nodes say, and returns what is to be written next. */
    private List<ZnodeOperation> react(ControllerNode controllerNode) {
        if (withdrawn) {
            return List.of();
        }
        holdsNode = controllerNode
                .holder()
                .filter(node -> node.owner() == Znode.Owner.THIS_SESSION)
                .isPresent();
        if (controllerNode.isWon()) {
            long zxid = controllerNode.holder().orElseThrow().createdZxid();
            if (zxid != lastWinningZxid) {
                deactivate("a new election was held");
                lastWinningZxid = zxid;
                active = true;
                holder = OptionalInt.of(brokerId);
                listener.elected(new ControllerEpoch(
                        controllerNode.epoch(),
                        controllerNode.epochNode().orElseThrow().version()));
            }
            if (active) {
                return List.of();
            }
        }
        deactivate("this broker no longer holds " + ZnodePaths.CONTROLLER);
        holder = controllerNode.rival();
        if (controllerNode.isOwn()) {
            return controllerNode.vacate();
        }
        return controllerNode.holder().isEmpty() && !abstaining ? claim(controllerNode) : List.of();
    }

    private List<ZnodeOperation> claim(ControllerNode controllerNode) {
        if (controllerNode.epochNode().isEmpty()) {
            return List.of(ZnodeOperation.create(ZnodePaths.CONTROLLER_EPOCH, "0"));
        }
        String json = ZnodeJson.text(ZnodeJson.versioned(2)
                .put("brokerid", brokerId)
                .put("timestamp", Long.toString(clock.wallMillis()))
                .put("kraftControllerEpoch", -1));
        return List.of(
                ZnodeOperation.createEphemeral(ZnodePaths.CONTROLLER, json),
                ZnodeOperation.put(
                        ZnodePaths.CONTROLLER_EPOCH,
                        Integer.toString(controllerNode.epoch() + 1),
                        controllerNode.epochNode()));
    }

    private void deactivate(String reason) {
        if (active) {
            active = false;
            holder = OptionalInt.empty();
            listener.deposed(reason);
        }
    }
}
