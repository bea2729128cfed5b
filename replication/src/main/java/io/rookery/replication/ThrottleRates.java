package io.rookery.replication;

import io.rookery.replication.replica.LeaderAndIsr;
import io.rookery.replication.replica.ReassignmentThrottle;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.RateLimit;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * A broker's rates for sending and for receiving throttled replicas. A rate that an operator has set holds. Without one, the rate is the highest of the throttled reassignments in which the broker has that part. Any thread may use it.
 */
final class ThrottleRates {
    private final int brokerId;
    private final LongConsumer sending;
    private final LongConsumer receiving;
    private final Set<Replica> throttled = new HashSet<>();
    private long leaderSetting = RateLimit.NONE;
    private long followerSetting = RateLimit.NONE;
    private long leaderRate = RateLimit.NONE;
    private long followerRate = RateLimit.NONE;

    ThrottleRates(int brokerId, LongConsumer sending, LongConsumer receiving) {
        this.brokerId = brokerId;
        this.sending = sending;
        this.receiving = receiving;
    }

    synchronized void configure(long leader, long follower) {
        leaderSetting = leader;
        followerSetting = follower;
        review();
    }

    /** Call it before the replica takes its role in a new leader epoch, and {@link #review} afterwards. */
    synchronized void assign(Replica replica, LeaderAndIsr order) {
        replica.throttle(new ReassignmentThrottle(order.adding(), order.throttleBytesPerSecond()));
        if (order.throttleBytesPerSecond() > 0) {
            throttled.add(replica);
        }
    }

    synchronized void review() {
        throttled.removeIf(replica -> replica.isRemoved() || replica.throttle().bytesPerSecond() <= 0);
        long leader = rate(leaderSetting, Replica::isLeader);
        long follower = rate(followerSetting, replica -> replica.throttle().limits(brokerId));
        if (leader != leaderRate) {
            leaderRate = leader;
            sending.accept(leader);
        }
        if (follower != followerRate) {
            followerRate = follower;
            receiving.accept(follower);
        }
    }

    private long rate(long setting, Predicate<Replica> counts) {
        return setting != RateLimit.NONE
                ? setting
                : throttled.stream()
                        .filter(counts)
                        .mapToLong(replica -> replica.throttle().bytesPerSecond())
                        .max()
                        .orElse(RateLimit.NONE);
    }
}
