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
    public static final SegmentConfig DEFAULT = new SegmentConfig(
            /* maxBytes= */ 1 << 30,
            /* maxAgeMillis= */ 604_800_000,
            /* jitterMillis= */ 0,
            /* maxIndexBytes= */ 10 << 20,
            /* indexIntervalBytes= */ 4096,
            /* preallocate= */ false);

    public SegmentConfig withMaxBytes(int maxBytes) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }

    public SegmentConfig withMaxAgeMillis(long maxAgeMillis) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }

    public SegmentConfig withJitterMillis(long jitterMillis) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }

    public SegmentConfig withMaxIndexBytes(int maxIndexBytes) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }

    public SegmentConfig withIndexIntervalBytes(int indexIntervalBytes) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }

    public SegmentConfig withPreallocate(boolean preallocate) {
        return new SegmentConfig(maxBytes, maxAgeMillis, jitterMillis, maxIndexBytes, indexIntervalBytes, preallocate);
    }
}
