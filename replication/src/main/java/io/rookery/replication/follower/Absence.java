package io.rookery.replication.follower;

import io.rookery.replication.replica.Replica;
import java.util.function.BooleanSupplier;

/**
 * One spell that a replica of a compacted topic spends behind its leader. If that outlasts the tombstones, the leader
 * may have dropped one that the replica never got, and the replica would keep the deleted key for ever.
 */
final class Absence {
    private enum Length {
        UNMEASURED,
        HARMLESS,
        LONG
    }

    private Length length = Length.UNMEASURED;

    /** Slow. True at most once in a spell: the fresh copy that follows meets gaps too, but has missed nothing. */
    boolean mayHaveCostTombstones(Replica replica, BooleanSupplier leaderSkipsOffsets) {
        if (length == Length.UNMEASURED) {
            boolean outlastsTombstones = replica.log().ageOfEndMillis()
                    > replica.policy().log().compaction().tombstoneMillis();
            length = outlastsTombstones ? Length.LONG : Length.HARMLESS;
        }
        if (length == Length.LONG && leaderSkipsOffsets.getAsBoolean()) {
            length = Length.HARMLESS;
            return true;
        }
        return false;
    }

    void end() {
        length = Length.UNMEASURED;
    }
}
