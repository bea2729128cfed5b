package io.rookery.coordinator.classic;

import io.rookery.coordinator.membership.Membership;
import java.util.Optional;

/**
 * How long a rebalance waits for members to join.
 *
 * @param limitMillis the rebalance's own time-out, which no extension passes
 * @param initial whether the group was empty: it then cannot know who is to come, so it waits out the window
 */
record JoinWindow(long closesMillis, long limitMillis, boolean initial, boolean hasNewcomer) {
    static final JoinWindow NONE = new JoinWindow(Membership.NEVER, Membership.NEVER, false, false);

    static JoinWindow until(long limitMillis) {
        return new JoinWindow(limitMillis, limitMillis, false, false);
    }

    static JoinWindow initial(long closesMillis, long limitMillis) {
        return new JoinWindow(closesMillis, limitMillis, true, false);
    }

    JoinWindow withNewcomer() {
        return new JoinWindow(closesMillis, limitMillis, initial, true);
    }

    /** Members of one application tend to start together, so where one came, more may follow. */
    Optional<JoinWindow> extended(long nowMillis, int delayMillis) {
        return initial && hasNewcomer && nowMillis < limitMillis
                ? Optional.of(initial(Math.min(nowMillis + delayMillis, limitMillis), limitMillis))
                : Optional.empty();
    }
}
