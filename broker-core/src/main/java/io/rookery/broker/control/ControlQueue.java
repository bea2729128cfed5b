package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.RegistryException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Runs whatever changes a broker's roles, metadata or topic settings, one job at a time and off the event loops. A job
 * that waits for ZooKeeper holds back the later ones, but no thread.
 */
public final class ControlQueue {
    private final Executor lane;
    private final LongSupplier brokerEpoch;
    private final CompletableFuture<Void> registered = new CompletableFuture<>();
    private CompletionStage<?> last = completedFuture(null);
    private CommandOrder latest = CommandOrder.NONE;
    private boolean closed;
    private volatile CompletableFuture<Void> zooKeeperAccepted = completedFuture(null);

    public ControlQueue(Executor lane, LongSupplier brokerEpoch) {
        this.lane = task -> lane.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
        this.brokerEpoch = brokerEpoch;
    }

    /**
     * Commands wait for this. Until the broker knows its epoch it cannot tell one that was meant for the process before
     * it, and would lead with whatever the crash has left of its logs.
     */
    public void onRegistered() {
        registered.complete(null);
    }

    /**
     * While ZooKeeper is rejected, a command may come from a controller that uses it. It must not take effect later either,
     * so those that wait are refused too. A controller sends a command again when its connection fails.
     */
    public void refuseCommands(CompletionStage<Void> untilAccepted) {
        zooKeeperAccepted = untilAccepted.toCompletableFuture();
    }

    /** Fails a command that has waited through a rejection of ZooKeeper, or has come during one. */
    @SuppressWarnings("ReferenceEquality") // Each rejection has a future of its own.
    Runnable rejectionCheck() {
        CompletableFuture<Void> atArrival = zooKeeperAccepted;
        boolean wasAccepted = atArrival.isDone();
        return () -> {
            if (!wasAccepted || atArrival != zooKeeperAccepted) {
                throw new RegistryException("This broker has refused its ZooKeeper, and so obeys no controller");
            }
        };
    }

    /** Where a job continues after a wait. */
    public Executor lane() {
        return lane;
    }

    /** Runs a last job without waiting for its turn, which might never come while ZooKeeper is out of reach. */
    public CompletionStage<Void> close(Runnable lastJob) {
        return CompletableFuture.runAsync(
                () -> {
                    closed = true;
                    lastJob.run();
                },
                lane);
    }

    public synchronized <T> CompletionStage<T> submit(Supplier<CompletionStage<T>> job) {
        CompletionStage<T> result = last.thenComposeAsync(previous -> job.get(), lane);
        last = result.handle((value, failure) -> null);
        return result;
    }

    public CompletionStage<Void> run(Runnable job) {
        return submit(() -> {
            job.run();
            return completedFuture(null);
        });
    }

    /** Runs a command, unless a later one has run or it was meant for an earlier broker epoch. */
    <R> CompletionStage<R> command(
            CommandOrder order, Function<ErrorCode, R> refusal, Supplier<CompletionStage<R>> job) {
        Runnable requireNoRejection = rejectionCheck();
        return registered
                .thenRun(requireNoRejection)
                .thenCompose(known -> submit(() -> {
                    requireNoRejection.run();
                    // A higher epoch passes: the controller may see a new registration before its owner does.
                    if (order.brokerEpoch() != CommandOrder.ANY_BROKER_EPOCH
                            && order.brokerEpoch() < brokerEpoch.getAsLong()) {
                        return completedFuture(refusal.apply(ErrorCode.STALE_BROKER_EPOCH));
                    }
                    if (order.isOvertakenBy(latest)) {
                        return completedFuture(refusal.apply(ErrorCode.STALE_CONTROLLER_EPOCH));
                    }
                    latest = order;
                    return job.get();
                }));
    }
}
