package io.rookery.console.survey;

import io.rookery.protocol.TopicPartition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A group, and the offsets that it has committed.
 *
 * @param shareLags what a share group has in place of commits: its unfinished records, if their leader has answered
 */
public record GroupOffsets(
        String id,
        String state,
        boolean share,
        int coordinator,
        Map<TopicPartition, Long> committed,
        Map<TopicPartition, Optional<Long>> shareLags) {

    /** A partition's is empty if its leader has not answered. */
    public Map<TopicPartition, Optional<Long>> lags(Map<TopicPartition, OffsetRange> ranges) {
        Map<TopicPartition, Optional<Long>> lags = new LinkedHashMap<>(shareLags);
        committed.forEach((partition, offset) ->
                lags.put(partition, Optional.ofNullable(ranges.get(partition)).map(range -> range.lagOf(offset))));
        return lags;
    }
}
