package io.rookery.replication.replica;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How far a replica's writes have come. It takes no lock, as an append that hangs holds the replica's. */
public final class WriteProgress {
    private final Runnable onWork = this::onWork;
    private final WorkCount appends = new WorkCount(onWork);
    private final WorkCount rolls = new WorkCount(onWork);
    private final WorkCount flushes = new WorkCount(onWork);
    private final AtomicReference<@Nullable Runnable> listener = new AtomicReference<>();
    private volatile long lastWriteMillis = Long.MIN_VALUE;
    private volatile long bestFollowerOffset;
    private volatile boolean refusing;

    /** The appends that must first roll a segment or open a file, and their waits for a thread. */
    public WorkCount rolls() {
        return rolls;
    }

    /** The other appends, as leader and as follower. */
    public WorkCount appends() {
        return appends;
    }

    /** Those that a leader's acknowledgements wait for. */
    public WorkCount flushes() {
        return flushes;
    }

    /** When the log last grew, on the monotonic clock; {@link Long#MIN_VALUE} if it has not in this process. */
    public long lastWriteMillis() {
        return lastWriteMillis;
    }

    /** The furthest that any in-sync follower has come in this term. */
    public long bestFollowerOffset() {
        return bestFollowerOffset;
    }

    /** Whether a write was refused for want of in-sync replicas, and the next would be too. */
    public boolean isRefusing() {
        return refusing;
    }

    /** The listener runs once, on the thread that begins the next append or flush, and must be brief. */
    public void onNextWork(Runnable next) {
        listener.set(next);
    }

    // The replica's lock orders the calls of the next four.
    void noteWrite(long nowMillis) {
        if (lastWriteMillis != nowMillis) {
            lastWriteMillis = nowMillis;
        }
    }

    void beginTerm() {
        bestFollowerOffset = 0;
        refusing = false;
    }

    void noteFollowerAt(long offset) {
        if (offset > bestFollowerOffset) {
            bestFollowerOffset = offset;
        }
    }

    void setRefusing(boolean refused) {
        if (refusing != refused) {
            refusing = refused;
        }
    }

    private void onWork() {
        Runnable next = listener.get() == null ? null : listener.getAndSet(null);
        if (next != null) {
            next.run();
        }
    }
}
