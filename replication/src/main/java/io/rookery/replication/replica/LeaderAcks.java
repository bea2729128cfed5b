package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The writes that a leader acknowledges without its followers, and that a successor may thus lack. While it may be
 * replaced they are held back, and those that it must then cut are set aside. It takes no lock.
 */
public final class LeaderAcks {

    private final AtomicLong keptOffset = new AtomicLong();
    private volatile CompletableFuture<Void> hold = completedFuture(null);
    private volatile long endOffset;
    private volatile boolean expectsHandover;
    private volatile long awaitedOffset;
    private final AtomicBoolean caughtUpFurther = new AtomicBoolean();

    /** Completes when the leader may again acknowledge a write that only it has. */
    public CompletableFuture<Void> hold() {
        return hold;
    }

    /** One thread at a time may call it. The writes that were held go on in the executor. */
    public void setHeld(boolean held, Executor executor) {
        CompletableFuture<Void> current = hold;
        if (held && current.isDone()) {
            hold = new CompletableFuture<>();
        } else if (!held && !current.isDone()) {
            hold = completedFuture(null);
            executor.execute(() -> current.complete(null));
        }
    }

    public void setExpectsHandover(boolean expected) {
        expectsHandover = expected;
    }

    /** From now on, notes whether followers are copying the writes that have been acknowledged so far. */
    public void awaitCopies() {
        awaitedOffset = endOffset;
    }

    /** Whether, since the last call, a follower that could take over has copied some of those, and still lacked others. */
    public boolean takeCatchUp() {
        return caughtUpFurther.getAndSet(false);
    }

    /** No such write ends later. */
    public long endOffset() {
        return endOffset;
    }

    /** A cut below this offset sets the records aside. */
    public long keptOffset() {
        return keptOffset.get();
    }

    public void keepBelow(long offset) {
        keptOffset.accumulateAndGet(offset, Math::max);
    }

    /** Other records may now take the offsets. */
    public void onCut(long logEnd) {
        keptOffset.accumulateAndGet(logEnd, Math::min);
    }

    void onAppend(long logEnd) {
        endOffset = logEnd;
    }

    boolean awaitsCopyOf(long offset) {
        return offset < awaitedOffset;
    }

    void onCatchUp() {
        caughtUpFurther.set(true);
    }

    void onStepDown() {
        if (expectsHandover || !hold.isDone()) {
            keepBelow(endOffset);
        }
        endOffset = 0;
        awaitedOffset = 0;
    }
}
