package io.rookery.healing.leader;

import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.WriteProgress;
import java.util.function.BooleanSupplier;

/** One replica that has taken writes of late: whether they stall, and whether acks=1 must wait meanwhile. */
final class WatchedReplica {
    /** No write is held for longer. By then the leader has been replaced, or nobody can replace it. */
    static final int MAX_HOLD_TICKS = 5 * Backlog.STALL_TICKS;

    private static final int IDLE_TICKS = 5 * Backlog.STALL_TICKS;

    private final Replica replica;
    private final Backlog appends = new Backlog();
    private final Backlog rolls = new Backlog();
    private final Backlog flushes = new Backlog();
    private final Backlog copies = new Backlog();
    private long workSeen;
    private int idleTicks;
    private int holdTicksLeft;
    private int forcedTicksLeft;
    private boolean doubted;
    private boolean replicatedFlushStalled;

    WatchedReplica(Replica replica) {
        this.replica = replica;
    }

    Replica replica() {
        return replica;
    }

    /** @param hasFollowers whether the ISR has other members, who could take over */
    void sample(BooleanSupplier hasFollowers) {
        WriteProgress progress = replica.progress();
        long work = work();
        appends.sample(progress.appends().begun(), progress.appends().ended());
        rolls.sample(progress.rolls().begun(), progress.rolls().ended());
        flushes.sample(progress.flushes().begun(), progress.flushes().ended());
        replicatedFlushStalled = flushes.isStalled() && hasFollowers.getAsBoolean();
        if (replica.isLeader()) {
            // While one follower keeps up, it is the others that are at fault.
            long copied = Math.max(replica.log().highWatermark(), progress.bestFollowerOffset());
            copies.sample(progress.isRefusing() ? copied + 1 : replica.log().endOffset(), copied);
        } else {
            copies.sample(0, 0);
        }
        boolean doubtedBefore = doubted;
        doubted = copies.isStandingStill() || (doubted && copies.isStalled());
        if (doubted && !doubtedBefore && hasFollowers.getAsBoolean()) {
            holdTicksLeft = MAX_HOLD_TICKS;
        }
        holdTicksLeft = doubted ? Math.max(0, holdTicksLeft - 1) : 0;
        forcedTicksLeft = replica.isLeader() ? Math.max(0, forcedTicksLeft - 1) : 0;
        boolean busy = work != workSeen
                || appends.isPending()
                || rolls.isPending()
                || flushes.isPending()
                || copies.isPending()
                || holdsAcks();
        idleTicks = busy ? 0 : idleTicks + 1;
        workSeen = work;
    }

    boolean isAppendStalled() {
        return appends.isStalled() || rolls.isStalled();
    }

    boolean isDiskStalled() {
        return isAppendStalled() || flushes.isStalled();
    }

    /**
     * Leaves out a roll, and the flush of a replica that is alone in its ISR. Those may sync a whole segment, which takes
     * long on any busy disk.
     */
    boolean isWriteStalled() {
        return appends.isStalled() || replicatedFlushStalled;
    }

    boolean areFollowersStalled() {
        return copies.isStalled();
    }

    boolean holdsAcks() {
        return holdTicksLeft > 0 || forcedTicksLeft > 0;
    }

    void holdAcksForHandover() {
        forcedTicksLeft = MAX_HOLD_TICKS;
    }

    /** The stall is not this broker's fault, so it stays the leader. */
    void stopDoubting() {
        holdTicksLeft = 0;
    }

    boolean isIdle() {
        return idleTicks >= IDLE_TICKS && work() == workSeen;
    }

    private long work() {
        WriteProgress progress = replica.progress();
        return progress.appends().begun()
                + progress.rolls().begun()
                + progress.flushes().begun();
    }
}
