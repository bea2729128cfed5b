package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.List;

/** A partition's way from one list of replicas to another. The bytes are those of one replica. */
public record PlannedReassignment(TopicPartition partition, List<Integer> from, List<Integer> to, long bytes) {
    /** The brokers that must copy the partition: none if only the preferred leader changes. */
    public List<Integer> added() {
        return to.stream().filter(broker -> !from.contains(broker)).toList();
    }

    public List<Integer> removed() {
        return from.stream().filter(broker -> !to.contains(broker)).toList();
    }

    public long bytesToCopy() {
        return bytes * added().size();
    }
}
