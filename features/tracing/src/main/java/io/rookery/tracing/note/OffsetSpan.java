package io.rookery.tracing.note;

/** The offsets from one up to, and without, another. */
public record OffsetSpan(long from, long to) {
    public long size() {
        return Math.max(0, to - from);
    }

    public boolean contains(long offset) {
        return from <= offset && offset < to;
    }

    public OffsetSpan within(long least, long end) {
        return new OffsetSpan(Math.max(from, least), Math.min(to, end));
    }
}
