package io.rookery.log.segment;

/** No batch in a segment's first {@code size} bytes has its largest timestamp between these two. */
record TimestampGap(int size, long below, long above) {
    static final TimestampGap UNKNOWN = new TimestampGap(-1, 0, 0);

    boolean contains(long timestamp) {
        return below <= timestamp && timestamp < above;
    }
}
