package io.rookery.tiering.partition;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Lets a broker upload a few segments at a time, within its quota, in the order in which its partitions ask. */
final class UploadSlots {
    private static final int SLOTS = 8;
    /** How soon a raised quota is noticed. */
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private record Turn(long bytes, CompletableFuture<Void> begun) {}

    private final Queue<Turn> waiting = new ArrayDeque<>();
    private final TieringContext context;
    private int taken;
    private boolean isPausing;

    UploadSlots(TieringContext context) {
        this.context = context;
    }

    /** The upload, of about so many bytes, begins on the lane, and must end there. */
    CompletionStage<Void> run(long bytes, Supplier<CompletionStage<Void>> upload) {
        var turn = new Turn(bytes, new CompletableFuture<>());
        waiting.add(turn);
        admit();
        return turn.begun()
                .thenComposeAsync(begun -> upload.get(), context.lane())
                .whenComplete((done, failure) -> giveBack());
    }

    /** Takes one more slot, if nobody waits and the quota allows. The caller must {@link #giveBack} what it has got. */
    boolean tryTake(long bytes) {
        if (taken >= SLOTS || !waiting.isEmpty() || context.quotas().copy().debtMillis() > 0) {
            return false;
        }
        taken++;
        context.quotas().copy().take(bytes);
        return true;
    }

    void giveBack() {
        taken--;
        admit();
    }

    private void admit() {
        while (taken < SLOTS && !waiting.isEmpty() && !isPausing) {
            long debtMillis = context.quotas().copy().debtMillis();
            if (debtMillis > 0) {
                pause(Math.min(debtMillis, LONGEST_PAUSE_MILLIS));
            } else {
                Turn next = waiting.remove();
                taken++;
                context.quotas().copy().take(next.bytes());
                next.begun().complete(null);
            }
        }
    }

    private void pause(long millis) {
        isPausing = true;
        context.broker()
                .scheduler()
                .after(
                        millis,
                        () -> context.lane().execute(() -> {
                            isPausing = false;
                            admit();
                        }));
    }
}
