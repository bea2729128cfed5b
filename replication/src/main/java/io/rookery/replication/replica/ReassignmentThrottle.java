package io.rookery.replication.replica;

import java.util.List;

/**
 * The throttle that the controller has given a partition's reassignment, for one leader epoch.
 *
 * @param adding the brokers whose copying it limits
 */
public record ReassignmentThrottle(List<Integer> adding, long bytesPerSecond) {
    public static final ReassignmentThrottle NONE = new ReassignmentThrottle(List.of(), 0);

    public boolean limits(int follower) {
        return bytesPerSecond > 0 && adding.contains(follower);
    }
}
