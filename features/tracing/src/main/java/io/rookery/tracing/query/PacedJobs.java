package io.rookery.tracing.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Work that takes more than one request. Each request allows a job so many reads, so a client cancels it by asking no
 * more, and is answered within seconds either way. Any thread may call.
 */
public final class PacedJobs {
    private static final int MAX_JOBS = 8;
    private static final int READS_PER_REQUEST = 64;
    private static final long ANSWER_MILLIS = 2000;
    private static final long IDLE_MILLIS = 15_000;

    /** The result, or else the cursor with which to ask again. */
    public record Progress<R>(Optional<R> result, long cursor) {}

    private final Environment environment;
    private final Map<Long, Job> jobs = new HashMap<>();

    public PacedJobs(Environment environment) {
        this.environment = environment;
    }

    /**
     * Goes on with the cursor's job, or starts one if there is no such job for this subject.
     *
     * @param subject equal only for the same question from the same caller with the same rights
     * @param work gets what it must ask before each read
     */
    public <R> CompletionStage<Progress<R>> advance(
            long cursor,
            Object subject,
            Class<R> type,
            Function<Supplier<CompletionStage<?>>, CompletionStage<R>> work) {
        Job job = find(cursor, subject);
        CompletableFuture<Void> paused = job.resume();
        if (job.id != cursor) {
            CompletableFuture.supplyAsync(
                            () -> work.apply(job::pace), environment.scheduler().clientReaders())
                    .thenCompose(stage -> stage)
                    .whenComplete(job::finish);
        }
        Timer timer = environment.scheduler().after(ANSWER_MILLIS, () -> paused.complete(null));
        return paused.thenCompose(done -> {
            timer.cancel();
            if (!job.result.isDone()) {
                job.expireAfter(environment.scheduler().after(IDLE_MILLIS, () -> remove(job)));
                return completedFuture(new Progress<R>(Optional.empty(), job.id));
            }
            remove(job);
            return job.result.thenApply(result -> new Progress<>(Optional.of(type.cast(result)), 0));
        });
    }

    private synchronized Job find(long cursor, Object subject) {
        Job known = jobs.get(cursor);
        if (known != null && known.subject.equals(subject)) {
            return known;
        }
        if (jobs.size() >= MAX_JOBS) {
            throw new ApiException(
                    ErrorCode.THROTTLING_QUOTA_EXCEEDED,
                    "The broker is working on %d traces and audits. Ask again in a few seconds.".formatted(MAX_JOBS));
        }
        var job = new Job(environment.random().nextLong() | 1, subject);
        jobs.put(job.id, job);
        return job;
    }

    private synchronized void remove(Job job) {
        jobs.remove(job.id);
    }

    private static final class Job {
        final long id;
        final Object subject;
        final CompletableFuture<Object> result = new CompletableFuture<>();
        private CompletableFuture<Void> paused = new CompletableFuture<>();
        private CompletableFuture<Void> resumed = new CompletableFuture<>();
        private Timer expiry = Timer.NONE;
        private int reads;

        Job(long id, Object subject) {
            this.id = id;
            this.subject = subject;
        }

        /** The future completes when the job has ended, or has used up its reads. */
        CompletableFuture<Void> resume() {
            var next = new CompletableFuture<Void>();
            CompletableFuture<Void> waiting;
            synchronized (this) {
                expiry.cancel();
                reads = READS_PER_REQUEST;
                paused = next;
                waiting = resumed;
                resumed = new CompletableFuture<>();
            }
            waiting.complete(null);
            return result.isDone() ? completedFuture(null) : next;
        }

        /** A job that nobody resumes waits here until it is collected as garbage. */
        CompletionStage<?> pace() {
            CompletableFuture<Void> request;
            CompletableFuture<Void> next;
            synchronized (this) {
                if (reads-- > 0) {
                    return completedFuture(null);
                }
                request = paused;
                next = resumed;
            }
            request.complete(null);
            return next;
        }

        void finish(@Nullable Object value, @Nullable Throwable failure) {
            if (failure == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(failure);
            }
            request().complete(null);
        }

        synchronized void expireAfter(Timer timer) {
            expiry.cancel();
            expiry = timer;
        }

        private synchronized CompletableFuture<Void> request() {
            return paused;
        }
    }
}
