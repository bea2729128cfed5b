package io.rookery.queues.state;

/**
 * How far a group is in a partition.
 *
 * @param startOffset of the oldest unfinished record
 * @param waiting available records, and the offsets that nobody has read yet
 * @param dead rejected or given up so far, less those that were redriven
 */
public record ShareSummary(
        long startOffset,
        long waiting,
        long held,
        long backingOff,
        long deadLettersWaiting,
        long dead,
        long removedByRetention) {
    public long lag() {
        return waiting + held + backingOff + deadLettersWaiting;
    }
}
