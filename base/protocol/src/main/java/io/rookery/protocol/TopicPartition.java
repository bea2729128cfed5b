package io.rookery.protocol;

import org.jspecify.annotations.Nullable;

/** One partition of a topic. It prints as its directory's name. */
public record TopicPartition(String topic, int partition) implements Comparable<TopicPartition> {
    /** A record's own hash would make most partitions of topics such as t1 and t2 collide. */
    @Override
    public int hashCode() {
        return topic.hashCode() * 0x9E3779B1 + partition;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicPartition that && partition == that.partition && topic.equals(that.topic);
    }

    @Override
    public int compareTo(TopicPartition other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(partition, other.partition);
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
