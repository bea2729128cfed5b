package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/** Whether a log is moving to another directory, and what its copy has yet to hear of. */
public final class MoveState {
    private final Object maintenanceLock;
    private volatile boolean moving;

    @GuardedBy("maintenanceLock")
    private long lowestCut = Long.MAX_VALUE;

    @GuardedBy("maintenanceLock")
    private int completedMoves;

    MoveState(LogContext context) {
        maintenanceLock = context.maintenanceLock();
    }

    public boolean isMoving() {
        return moving;
    }

    public void begin() {
        synchronized (maintenanceLock) {
            moving = true;
            forgetCuts();
        }
    }

    public void end() {
        moving = false;
    }

    /** The lowest end offset since {@link #forgetCuts}; {@link Long#MAX_VALUE} if the log was not truncated. */
    public long lowestCut() {
        synchronized (maintenanceLock) {
            return lowestCut;
        }
    }

    public void forgetCuts() {
        synchronized (maintenanceLock) {
            lowestCut = Long.MAX_VALUE;
        }
    }

    public int completedMoves() {
        synchronized (maintenanceLock) {
            return completedMoves;
        }
    }

    /** The copy must drop what it has from this offset on. */
    public void onCut(long endOffset) {
        synchronized (maintenanceLock) {
            lowestCut = Math.min(lowestCut, endOffset);
        }
    }

    void onMoved() {
        synchronized (maintenanceLock) {
            completedMoves++;
        }
    }
}
