package io.rookery.coordinator;

import io.rookery.protocol.Uuid;

/** What a group needs to know of a topic. */
public record TopicMetadata(String name, Uuid id, int partitionCount) {
    public boolean has(int partition) {
        return partition >= 0 && partition < partitionCount;
    }
}
