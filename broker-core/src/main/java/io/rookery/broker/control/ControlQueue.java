package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ErrorCode;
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
    private Postmark latest = Postmark.NONE;
    private boolean closed;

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

    /** Runs a command, unless a later one has run or it was meant for an earlier life of this broker. */
    <R> CompletionStage<R> command(
            Postmark postmark, Function<ErrorCode, R> refusal, Supplier<CompletionStage<R>> job) {
        return registered.thenCompose(known -> submit(() -> {
            // A higher epoch passes: the controller may see a new registration before its owner does.
            if (postmark.brokerEpoch() != Postmark.ANY_BROKER_EPOCH
                    && postmark.brokerEpoch() < brokerEpoch.getAsLong()) {
                return completedFuture(refusal.apply(ErrorCode.STALE_BROKER_EPOCH));
            }
            if (postmark.isOvertakenBy(latest)) {
                return completedFuture(refusal.apply(ErrorCode.STALE_CONTROLLER_EPOCH));
            }
            latest = postmark;
            return job.get();
        }));
    }
}
