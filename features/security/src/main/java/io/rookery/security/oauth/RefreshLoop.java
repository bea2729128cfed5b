package io.rookery.security.oauth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.LoginFailure;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches something from the issuer again and again, one fetch at a time: when it is due, after a failure, and when a
 * login needs it. However many logins ask, they cause at most one fetch in each spacing. Any thread may call it.
 */
final class RefreshLoop {
    private static final Logger LOG = LoggerFactory.getLogger(RefreshLoop.class);
    private static final long NEVER = Long.MAX_VALUE;
    private static final long LONGEST_PAUSE_MILLIS = TimeUnit.DAYS.toMillis(365);

    private final String subject;
    private final Supplier<CompletionStage<Long>> fetch;
    private final RetryBackoff backoff;
    private final long spacingMillis;
    private final OAuthContext context;

    private CompletableFuture<Void> coming = new CompletableFuture<>();
    private Timer timer = Timer.NONE;
    private long dueMillis = NEVER;
    private long allowedMillis;
    private boolean fetching;
    private boolean stopped;
    private int failures;
    private String lastComplaint = "";

    /**
     * Nothing is fetched before the first call of {@link #soon}.
     *
     * @param subject completes "Cannot get ..."
     * @param fetch is called on a disk thread, and gives the pause until it is due again
     */
    RefreshLoop(
            String subject,
            Supplier<CompletionStage<Long>> fetch,
            RetryBackoff backoff,
            long spacingMillis,
            OAuthContext context) {
        this.subject = subject;
        this.fetch = fetch;
        this.backoff = backoff;
        this.spacingMillis = spacingMillis;
        this.context = context;
    }

    /** The stage ends as the fetch that is under way does, or else as the next, which it brings forward. */
    synchronized CompletionStage<Void> soon() {
        if (!fetching) {
            fetchWithin(Math.max(0, allowedMillis - now()));
        }
        return coming;
    }

    /** From now on only {@link #soon} causes a fetch. */
    synchronized void stop() {
        stopped = true;
        // A timer that somebody waits for must still run.
        if (coming.getNumberOfDependents() == 0) {
            timer.cancel();
            dueMillis = NEVER;
        }
    }

    private void fetchWithin(long delayMillis) {
        long due = now() + delayMillis;
        if (due < dueMillis) {
            timer.cancel();
            dueMillis = due;
            Scheduler scheduler = context.environment().scheduler();
            timer = scheduler.after(delayMillis, () -> scheduler.diskWorkers().execute(() -> run(due)));
        }
    }

    private void run(long due) {
        if (begin(due)) {
            completedFuture(null).thenCompose(begun -> fetch.get()).whenComplete((pauseMillis, failure) -> {
                CompletableFuture<Void> ended = end(pauseMillis, failure);
                if (failure == null) {
                    ended.complete(null);
                } else {
                    ended.completeExceptionally(Stages.cause(failure));
                }
            });
        }
    }

    /** A timer can fire just as it is replaced. */
    private synchronized boolean begin(long due) {
        if (due != dueMillis) {
            return false;
        }
        fetching = true;
        dueMillis = NEVER;
        allowedMillis = now() + spacingMillis;
        return true;
    }

    private synchronized CompletableFuture<Void> end(@Nullable Long pauseMillis, @Nullable Throwable failure) {
        fetching = false;
        failures = failure == null ? 0 : failures + 1;
        report(failure);
        if (!stopped) {
            fetchWithin(Math.min(pauseMillis == null ? backoff.after(failures) : pauseMillis, LONGEST_PAUSE_MILLIS));
        }
        CompletableFuture<Void> ended = coming;
        coming = new CompletableFuture<>();
        return ended;
    }

    private void report(@Nullable Throwable failure) {
        String complaint = "";
        if (failure != null) {
            context.failedFetches().increment();
            Throwable cause = Stages.cause(failure);
            // The message of any other failure might hold part of a token.
            complaint = cause instanceof IOException || cause instanceof LoginFailure
                    ? String.valueOf(cause.getMessage())
                    : cause.getClass().getName();
        }
        if (!complaint.equals(lastComplaint)) {
            if (complaint.isEmpty()) {
                LOG.info("Got {} again", subject);
            } else {
                LOG.warn(
                        "Cannot get {}: {}. The broker keeps what it has, and tries again.",
                        subject,
                        Quoting.quote(complaint));
            }
        }
        lastComplaint = complaint;
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
