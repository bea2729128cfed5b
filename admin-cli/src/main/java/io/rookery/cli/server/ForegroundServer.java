package io.rookery.cli.server;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.StopSignal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs a server until a signal stops it or it halts by itself. */
final class ForegroundServer {
    /** A start that takes longer after the signal is abandoned, which for the data is like a crash. */
    private static final Duration START_GRACE = Duration.ofSeconds(5);

    private static final Duration STOP_PATIENCE = Duration.ofMinutes(10);

    private ForegroundServer() {}

    /** Starts the server and hands it to {@code serving}, whose stage completes with the reason if the server halts. */
    static <S extends AutoCloseable> void run(
            String name, Supplier<S> start, Function<S, CompletionStage<String>> serving) throws Exception {
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE)) {
            CompletableFuture<Optional<S>> starting = CompletableFuture.supplyAsync(
                    () -> Optional.of(start.get()), task -> new Thread(task, "rookery-start").start());
            stop.received()
                    .thenRun(() -> starting.completeOnTimeout(
                            Optional.empty(), START_GRACE.toMillis(), TimeUnit.MILLISECONDS));
            Optional<S> started = await(starting);
            if (started.isPresent()) {
                try (S server = started.get()) {
                    CompletableFuture<String> halted = serving.apply(server).toCompletableFuture();
                    CompletableFuture.anyOf(halted, stop.received()).join();
                    if (halted.isDone()) {
                        throw new CommandException(name + " halted: " + halted.join());
                    }
                }
            }
        }
    }

    private static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
