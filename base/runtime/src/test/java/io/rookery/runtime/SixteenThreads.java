package io.rookery.runtime;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Stands for the event loops of a large machine. */
public final class SixteenThreads {
    public static final int COUNT = 16;

    private SixteenThreads() {}

    /** Gives each thread its number, and returns when all have ended. It throws what one of them has thrown. */
    public static void run(IntConsumer work) {
        var start = new CompletableFuture<Void>();
        List<CompletableFuture<Void>> ends = IntStream.range(0, COUNT)
                .mapToObj(number -> CompletableFuture.runAsync(
                        () -> {
                            start.join();
                            work.accept(number);
                        },
                        task -> new Thread(task).start()))
                .toList();
        start.complete(null);
        Stages.all(ends).toCompletableFuture().join();
    }
}
