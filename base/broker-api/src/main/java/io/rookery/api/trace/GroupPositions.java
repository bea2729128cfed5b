package io.rookery.api.trace;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Tells where the groups that this broker coordinates stand. */
public interface GroupPositions {
    /** A group's committed offset in a partition. */
    record Committed(String group, int partition, long offset, long commitMillis) {}

    /** A coordinator does not know in which partitions a share group has state, so it lists them all. */
    record Found(List<Committed> offsets, List<String> shareGroups) {}

    /** Empty unless this broker serves that partition of the offsets topic. */
    CompletionStage<Optional<Found>> in(int offsetsPartition, String topic, List<Integer> partitions);
}
