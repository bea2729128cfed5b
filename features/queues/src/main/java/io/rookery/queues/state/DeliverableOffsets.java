package io.rookery.queues.state;

/**
 * Which offsets of one batch have a record for the group. The filter counts only for a record that is new to the
 * group, so a change of it drops no retry.
 */
public interface DeliverableOffsets {
    long lastOffset();

    /** The first that has one, from this offset on; beyond the last offset if there is none. */
    long nextDeliverable(long offset, boolean isNew);

    /** The first that has none, from this offset on; at most one beyond the last offset. */
    long nextUndeliverable(long offset, boolean isNew);
}
