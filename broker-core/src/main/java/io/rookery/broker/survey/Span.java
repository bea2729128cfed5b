package io.rookery.broker.survey;

/** A partition's first offset and its high watermark. */
public record Span(long start, long end) {
    /** Records that retention has removed are no longer waiting to be read. */
    public long lagOf(long committed) {
        return Math.max(0, end - Math.max(committed, start));
    }
}
