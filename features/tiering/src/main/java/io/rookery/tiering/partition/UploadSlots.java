package io.rookery.tiering.partition;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Lets a broker upload a few segments at a time, in the order in which its partitions ask. */
final class UploadSlots {
    private static final int SLOTS = 8;

    private final Queue<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private final Executor lane;
    private int taken;

    UploadSlots(Executor lane) {
        this.lane = lane;
    }

    /** The upload begins on the lane, and must end there. */
    CompletionStage<Void> run(Supplier<CompletionStage<Void>> upload) {
        var turn = new CompletableFuture<Void>();
        if (taken < SLOTS) {
            taken++;
            turn.complete(null);
        } else {
            waiting.add(turn);
        }
        return turn.thenComposeAsync(begun -> upload.get(), lane).whenComplete((done, failure) -> passOn());
    }

    private void passOn() {
        CompletableFuture<Void> next = waiting.poll();
        if (next == null) {
            taken--;
        } else {
            next.complete(null);
        }
    }
}
