package io.rookery.registry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A watch that lasts. It takes a look at the start, after each change and in each new session, one look at a time. A
 * look reads with the watch that it is given and acts on the whole state that it finds, so no change can slip by.
 */
public final class StandingWatch implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(StandingWatch.class);

    private final Registry registry;
    private final Function<Runnable, CompletionStage<?>> look;
    private final Runnable watch = this::lookAgain;
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private CompletableFuture<Void> currentLook = completedFuture(null);
    private Subscription sessions = () -> {};
    private boolean looking;
    private boolean stale;
    private boolean cancelled;

    public StandingWatch(Registry registry, Function<Runnable, CompletionStage<?>> look) {
        this.registry = registry;
        this.look = look;
    }

    /** The stage completes after the first look. */
    public CompletionStage<Subscription> start() {
        synchronized (this) {
            if (!cancelled) {
                sessions = registry.onSessionExpired(watch);
            }
        }
        lookAgain();
        return started.thenApply(done -> this);
    }

    public void lookAgain() {
        var finished = new CompletableFuture<Void>();
        synchronized (this) {
            stale = true;
            if (looking || cancelled) {
                return;
            }
            stale = false;
            looking = true;
            currentLook = finished;
        }
        look.apply(watch).whenComplete((result, failure) -> {
            report(failure);
            boolean again;
            synchronized (this) {
                looking = false;
                again = stale;
            }
            finished.complete(null);
            if (again) {
                lookAgain();
            }
        });
    }

    @Override
    public void cancel() {
        stop();
    }

    /** Cancels the watch. The stage completes when no look is under way any more. */
    public synchronized CompletionStage<Void> stop() {
        cancelled = true;
        sessions.cancel();
        return currentLook;
    }

    private void report(@Nullable Throwable failure) {
        if (failure == null) {
            started.complete(null);
        } else if (!started.completeExceptionally(failure)
                && !(Stages.cause(failure) instanceof RegistryClosedException)) {
            LOG.error("Could not follow a change in ZooKeeper", Stages.cause(failure));
        }
    }
}
