package io.rookery.api.write;

/**
 * Where a partition's log begins and ends on its leader.
 *
 * @param lastStableOffset the end for a read_committed consumer
 * @param highWatermark the end for any other consumer
 * @param endOffset the end with the records that are not yet replicated, and may still vanish
 * @param leaderEpoch in which the leader answered
 */
public record PartitionOffsets(
        long startOffset, long lastStableOffset, long highWatermark, long endOffset, int leaderEpoch) {}
