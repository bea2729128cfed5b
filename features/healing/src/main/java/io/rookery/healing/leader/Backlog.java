package io.rookery.healing.leader;

/**
 * Times one kind of work from samples of how much has begun and how much has ended. Time is counted in samples and not by
 * the clock, so that a pause of this process is not taken for a stall.
 */
final class Backlog {
    /** The samples in {@code rookery.handover.stall.ms}. */
    static final int STALL_TICKS = 4;

    private boolean pending;
    private long mark;
    private long lastEnded;
    private int age;
    private int ticksWithoutProgress;
    private boolean stalled;

    void sample(long begun, long ended) {
        boolean waited = pending;
        pending = ended < begun;
        ticksWithoutProgress = pending && waited && ended == lastEnded ? ticksWithoutProgress + 1 : 0;
        lastEnded = ended;
        if (pending && waited && ended < mark) {
            age++;
            stalled |= age >= STALL_TICKS;
        } else {
            // A slow disk ends one slow operation after another, so only a quick one ends the stall.
            stalled = pending && age >= STALL_TICKS;
            mark = begun;
            age = 0;
        }
    }

    boolean isPending() {
        return pending;
    }

    /** Whether work is waiting, and that or the work before it has taken too long. */
    boolean isStalled() {
        return stalled;
    }

    /** Whether work is waiting, and none at all has ended for half the time of a stall. */
    boolean isStandingStill() {
        return ticksWithoutProgress >= STALL_TICKS / 2;
    }
}
