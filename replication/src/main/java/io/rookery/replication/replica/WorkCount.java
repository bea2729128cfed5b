package io.rookery.replication.replica;

import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Counts one kind of work as it begins and ends, so that another thread can see it hang. */
public final class WorkCount {
    // Not atomics: each replica has three of these, and with many replicas the collector's pauses follow their objects.
    private static final VarHandle BEGUN = field("begun");
    private static final VarHandle ENDED = field("ended");

    private final Runnable onBegin;
    private volatile long begun;
    private volatile long ended;

    WorkCount(Runnable onBegin) {
        this.onBegin = onBegin;
    }

    public void begin() {
        BEGUN.getAndAdd(this, 1L);
        onBegin.run();
    }

    public void end() {
        ENDED.getAndAdd(this, 1L);
    }

    public long begun() {
        return begun;
    }

    public long ended() {
        return ended;
    }

    private static VarHandle field(String name) {
        return ConstantBootstraps.fieldVarHandle(
                MethodHandles.lookup(), name, VarHandle.class, WorkCount.class, long.class);
    }
}
