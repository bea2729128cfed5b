package io.rookery.console.survey;

/** A partition's first offset and its high watermark. */
public record OffsetRange(long start, long end) {
    /** Records that retention has removed are no longer waiting to be read. */
    public long lagOf(long committed) {
        return Math.max(0, end - Math.max(committed, start));
    }

    /** The offsets that retention or a trim has removed before the group read them. */
    public long missedSince(long committed) {
        return committed < 0 ? 0 : Math.max(0, start - committed);
    }
}
