package io.rookery.log;

/**
 * What compaction may use. The threads share the buffers and the rate.
 *
 * @param enabled {@code log.cleaner.enable}
 * @param threads {@code log.cleaner.threads}
 * @param backoffMillis {@code log.cleaner.backoff.ms}
 * @param dedupeBufferBytes {@code log.cleaner.dedupe.buffer.size}
 * @param ioBufferBytes {@code log.cleaner.io.buffer.size}
 * @param loadFactor {@code log.cleaner.io.buffer.load.factor}
 * @param maxBytesPerSecond {@code log.cleaner.io.max.bytes.per.second}
 */
public record CleanerConfig(
        boolean enabled,
        int threads,
        long backoffMillis,
        long dedupeBufferBytes,
        int ioBufferBytes,
        double loadFactor,
        double maxBytesPerSecond) {
    public static final CleanerConfig DEFAULT = new CleanerConfig(
            /* enabled= */ true,
            /* threads= */ 1,
            /* backoffMillis= */ 15_000,
            /* dedupeBufferBytes= */ 128 << 20,
            /* ioBufferBytes= */ 512 << 10,
            /* loadFactor= */ 0.9,
            /* maxBytesPerSecond= */ Double.MAX_VALUE);

    public CleanerConfig withEnabled(boolean enabled) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withThreads(int threads) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withBackoffMillis(long backoffMillis) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withDedupeBufferBytes(long dedupeBufferBytes) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withIoBufferBytes(int ioBufferBytes) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withLoadFactor(double loadFactor) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }

    public CleanerConfig withMaxBytesPerSecond(double maxBytesPerSecond) {
        return new CleanerConfig(
                enabled, threads, backoffMillis, dedupeBufferBytes, ioBufferBytes, loadFactor, maxBytesPerSecond);
    }
}
