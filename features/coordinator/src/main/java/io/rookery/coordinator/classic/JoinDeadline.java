package io.rookery.coordinator.classic;

import io.rookery.coordinator.membership.GroupMembership;
import java.util.Optional;

/**
 * How long a rebalance waits for members to join.
 *
 * @param limitMillis the rebalance's own time-out, which no extension passes
 * @param initial whether the group was empty: it then cannot know who is to come, so it waits out the window
 */
record JoinDeadline(long closesMillis, long limitMillis, boolean initial, boolean hasNewcomer) {
    static final JoinDeadline NONE = new JoinDeadline(GroupMembership.NEVER, GroupMembership.NEVER, false, false);

    static JoinDeadline until(long limitMillis) {
        return new JoinDeadline(limitMillis, limitMillis, false, false);
    }

    static JoinDeadline initial(long closesMillis, long limitMillis) {
        return new JoinDeadline(closesMillis, limitMillis, true, false);
    }

    JoinDeadline withNewcomer() {
        return new JoinDeadline(closesMillis, limitMillis, initial, true);
    }

    /** Members of one application tend to start together, so where one came, more may follow. */
    Optional<JoinDeadline> extended(long nowMillis, int delayMillis) {
        return initial && hasNewcomer && nowMillis < limitMillis
                ? Optional.of(initial(Math.min(nowMillis + delayMillis, limitMillis), limitMillis))
                : Optional.empty();
    }
}
