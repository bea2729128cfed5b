package io.rookery.runtime;

import io.netty.util.internal.PlatformDependent;

/**
 * How a broker divides the JVM's limit on direct buffers. What is left is for going over a budget, for what followers
 * fetch, and for the allocator's own waste.
 */
public record OffHeapShares(long directBytes, long heapBytes) {
    public static OffHeapShares ofThisProcess() {
        return new OffHeapShares(
                PlatformDependent.maxDirectMemory(), Runtime.getRuntime().maxMemory());
    }

    /** For requests that have partly arrived. */
    public long receiving() {
        return directBytes / 8 * 3;
    }

    /** For unread answers and waiting requests. Those that wait decoded are on the heap, so it must fit there too. */
    public long backlog() {
        return Math.min(directBytes / 16 * 3, heapBytes / 2);
    }

    /** The most for remote records that have been read. */
    public long remoteCache() {
        return directBytes / 8;
    }

    /** The most for remote records on their way into answers. Beyond it, they go on the heap. */
    public long remoteAnswers() {
        return directBytes / 32;
    }

    /** For the keys of the logs that are being compacted. */
    public long cleaner() {
        return directBytes / 8;
    }
}
