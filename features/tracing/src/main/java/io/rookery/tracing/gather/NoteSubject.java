package io.rookery.tracing.gather;

import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.Uuid;
import org.jspecify.annotations.Nullable;

/** What the events that share a note have in common. It is mutable, so that a look-up allocates nothing. */
final class NoteSubject {
    RangeEvent event = RangeEvent.STORED;
    Uuid topicId = Uuid.ZERO;
    int partition;
    String group = "";
    int deliveries;
    String detail = "";

    NoteSubject copy() {
        var copy = new NoteSubject();
        copy.set(event, topicId, partition, group);
        copy.deliveries = deliveries;
        copy.detail = detail;
        return copy;
    }

    void set(RangeEvent newEvent, Uuid newTopicId, int newPartition, String newGroup) {
        event = newEvent;
        topicId = newTopicId;
        partition = newPartition;
        group = newGroup;
        deliveries = 0;
        detail = "";
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof NoteSubject other
                && event == other.event
                && partition == other.partition
                && deliveries == other.deliveries
                && topicId.equals(other.topicId)
                && group.equals(other.group)
                && detail.equals(other.detail);
    }

    @Override
    public int hashCode() {
        int ofPartition = 31 * Long.hashCode(topicId.low()) + partition;
        return 31 * (31 * (31 * ofPartition + event.code()) + group.hashCode() + deliveries) + detail.hashCode();
    }
}
