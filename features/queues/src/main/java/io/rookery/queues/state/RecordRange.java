package io.rookery.queues.state;

/**
 * Neighbouring unfinished offsets that are alike.
 *
 * @param deliveries how often they have been handed out, the present time included
 * @param member who holds them; empty unless they are acquired
 * @param deadlineMillis when the lock or the back-off ends; otherwise 0
 */
public record RecordRange(
        long first, long last, RecordState state, int deliveries, String member, long deadlineMillis) {
    static RecordRange of(long first, long last, RecordState state, int deliveries) {
        return new RecordRange(first, last, state, deliveries, "", 0);
    }

    public long size() {
        return last - first + 1;
    }

    public RecordRange firstRecord() {
        return within(first, first);
    }

    /** The part between two offsets, both included. */
    RecordRange within(long from, long to) {
        return from <= first && to >= last ? this : spanning(Math.max(first, from), Math.min(last, to));
    }

    RecordRange spanning(long from, long to) {
        return new RecordRange(from, to, state, deliveries, member, deadlineMillis);
    }

    RecordRange until(long deadline) {
        return new RecordRange(first, last, state, deliveries, member, deadline);
    }

    boolean isContinuedBy(RecordRange next) {
        return last + 1 == next.first
                && state == next.state
                && deliveries == next.deliveries
                && deadlineMillis == next.deadlineMillis
                && member.equals(next.member);
    }
}
