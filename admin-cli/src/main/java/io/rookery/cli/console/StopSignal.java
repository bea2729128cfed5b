package io.rookery.cli.console;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Hears SIGTERM and Ctrl-C, and holds the JVM's exit back until it is closed, so that a command can finish its work.
 */
public final class StopSignal implements AutoCloseable {
    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();

    private StopSignal() {}

    /** The JVM exits regardless once the patience has run out. */
    public static StopSignal listen(Duration patience) {
        var signal = new StopSignal();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> signal.holdExit(patience), "rookery-stop"));
        return signal;
    }

    public CompletableFuture<Void> received() {
        return received.copy();
    }

    @Override
    public void close() {
        finished.complete(null);
    }

    private void holdExit(Duration patience) {
        if (!finished.isDone()) {
            received.complete(null);
            finished.completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
    }
}
