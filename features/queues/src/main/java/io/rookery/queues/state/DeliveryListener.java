package io.rookery.queues.state;

/** Hears of everything that happens to a group's records in one partition, as it is decided and before it is stored. */
public interface DeliveryListener {
    DeliveryListener NONE = (event, range) -> {};

    /** What happened. */
    enum Event {
        ACQUIRED,
        RENEWED,
        ACCEPTED,
        RELEASED,
        REJECTED,
        LOCK_EXPIRED,
        /** The member's session ended while it held them. */
        ABANDONED,
        /** Follows the release, expiry or abandonment that ended their last delivery. */
        EXHAUSTED,
        DEAD_LETTERED,
        /** Offsets without a record for the group: filtered out, aborted, expired, compacted away, or markers. */
        SKIPPED,
        REMOVED_BY_RETENTION,
        REDRIVEN
    }

    /** The range is as it was before an outcome, and as it is after an acquisition or a redrive. It must not wait. */
    void on(Event event, RecordRange range);
}
