package io.rookery.coordinator.format;

import io.rookery.protocol.Uuid;

/** A partition by its topic's id, so that a topic that is created again has new ones. */
public record TopicIdPartition(Uuid topicId, int index) implements Comparable<TopicIdPartition> {
    @Override
    public int compareTo(TopicIdPartition other) {
        int order = Long.compare(topicId.high(), other.topicId.high());
        if (order == 0) {
            order = Long.compare(topicId.low(), other.topicId.low());
        }
        return order != 0 ? order : Integer.compare(index, other.index);
    }
}
