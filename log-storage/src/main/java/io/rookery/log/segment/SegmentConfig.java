package io.rookery.log.segment;

/**
 * The topic settings that shape segments.
 *
 * @param maxBytes {@code segment.bytes}
 * @param maxAgeMillis {@code segment.ms}
 * @param jitterMillis {@code segment.jitter.ms}
 * @param maxIndexBytes {@code segment.index.bytes}
 * @param indexIntervalBytes {@code index.interval.bytes}
 * @param preallocate {@code preallocate}
 */
public record SegmentConfig(
        int maxBytes,
        long maxAgeMillis,
        long jitterMillis,
        int maxIndexBytes,
        int indexIntervalBytes,
        boolean preallocate) {
    public static final SegmentConfig DEFAULT = new SegmentConfig(1 << 30, 604_800_000, 0, 10 << 20, 4096, false);

    public SegmentConfig withMaxBytes(int bytes) {
        return new SegmentConfig(bytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }
}
