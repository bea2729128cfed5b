package io.rookery.api.trace;

import io.rookery.protocol.Uuid;

/**
 * Takes what one connection, coordinator's partition or queue does to ranges of offsets. A range excludes its end. Any
 * thread may call, and a call is a few field writes under a lock that only this observer's owner uses.
 */
public interface RangeObserver {
    RangeObserver NONE = new RangeObserver() {};

    /** Stands for an offset that a group does not have. */
    long NO_OFFSET = -1;

    /** A batch was appended, or recognised as a repeat. */
    default void stored(Uuid topicId, int partition, long from, long to, int leaderEpoch, long producerId) {}

    default void fetched(Uuid topicId, int partition, long from, long to) {}

    default void refused(Uuid topicId, int partition, long offset, long logStartOffset) {}

    /** A group's offset has moved, forwards or back, and that is replicated. */
    default void committed(
            RangeEvent cause,
            String group,
            ClientIdentity client,
            Uuid topicId,
            int partition,
            long from,
            long to,
            long commitMillis) {}

    /** The detail is the member for an acquisition, the topic for a dead letter, and otherwise empty. */
    default void queued(
            RangeEvent event,
            String group,
            Uuid topicId,
            int partition,
            long from,
            long to,
            int deliveries,
            String detail) {}
}
