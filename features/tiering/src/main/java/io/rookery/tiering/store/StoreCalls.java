package io.rookery.tiering.store;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Starts a store's requests on threads of its own, and ends each in time, also if its thread hangs. */
public final class StoreCalls {
    private static final int THREADS = 16;
    private static final long LEAST_MILLIS = 60_000;
    private static final long SLOWEST_BYTES_PER_MILLI = 250;

    private final Scheduler scheduler;
    private final String name;
    // Apart, so that no read waits for an upload.
    private final Executor readers;
    private final Executor writers;
    private final Function<Throwable, ObjectStoreException> classifier;

    /** The classifier is given every failure that is no {@link ObjectStoreException}. */
    public StoreCalls(Scheduler scheduler, String name, Function<Throwable, ObjectStoreException> classifier) {
        this.scheduler = scheduler;
        this.name = name;
        this.classifier = classifier;
        readers = scheduler.pool("remote-reader", THREADS);
        writers = scheduler.pool("remote-writer", THREADS);
    }

    /** How long a request may take that moves so many bytes. */
    public static long millisFor(long bytes) {
        return LEAST_MILLIS + bytes / SLOWEST_BYTES_PER_MILLI;
    }

    public Executor writers() {
        return writers;
    }

    public <T> CompletionStage<T> read(long bytes, Callable<CompletionStage<T>> request) {
        return call(readers, bytes, request);
    }

    public CompletionStage<Void> write(long bytes, Callable<CompletionStage<Void>> request) {
        return call(writers, bytes, request);
    }

    /** The request gets a view of the content that ends with the stage, however late the request itself ends. */
    public CompletionStage<Void> upload(ObjectContent content, Upload request) {
        var borrowed = new BorrowedContent(content);
        var outcome = new CompletableFuture<Void>();
        write(content.size(), () -> request.start(borrowed))
                .whenComplete((done, failure) -> borrowed.giveBack().thenRun(() -> {
                    if (failure == null) {
                        outcome.complete(null);
                    } else {
                        outcome.completeExceptionally(failure);
                    }
                }));
        return outcome;
    }

    /** It may wait for a disk. */
    public interface Upload {
        CompletionStage<Void> start(ObjectContent content) throws IOException;
    }

    private <T> CompletionStage<T> call(Executor threads, long bytes, Callable<CompletionStage<T>> request) {
        var outcome = new CompletableFuture<T>();
        long millis = millisFor(bytes);
        Timer deadline = scheduler.after(
                millis,
                () -> outcome.completeExceptionally(new ObjectStoreException(
                        ObjectStoreException.Kind.PASSING,
                        "%s has not answered in %d s.".formatted(name, millis / 1000))));
        threads.execute(() -> {
            if (!outcome.isDone()) {
                start(request).whenComplete((result, failure) -> {
                    deadline.cancel();
                    if (failure == null) {
                        outcome.complete(result);
                    } else {
                        Throwable cause = Stages.cause(failure);
                        outcome.completeExceptionally(
                                cause instanceof ObjectStoreException ? cause : classifier.apply(cause));
                    }
                });
            }
        });
        return outcome;
    }

    private static <T> CompletionStage<T> start(Callable<CompletionStage<T>> request) {
        try {
            return request.call();
        } catch (Exception failure) {
            return failedFuture(failure);
        }
    }
}
