package io.rookery.replication.replica;

import java.util.concurrent.atomic.AtomicLong;

/** Counts one kind of work as it begins and ends, so that another thread can see it hang. */
public final class WorkCount {
    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();
    private final Runnable onBegin;

    WorkCount(Runnable onBegin) {
        this.onBegin = onBegin;
    }

    public void begin() {
        begun.incrementAndGet();
        onBegin.run();
    }

    public void end() {
        ended.incrementAndGet();
    }

    public long begun() {
        return begun.get();
    }

    public long ended() {
        return ended.get();
    }
}
