package io.rookery.coordinator.shard;

import java.util.Optional;

/** What a coordinator holds of one loaded partition, for one term. */
public interface ShardState {
    /** Such as "3 groups", for the broker's log. Empty if there is nothing. */
    Optional<String> summary();

    /** Answers whoever waits. The term ends next. */
    void stop();
}
