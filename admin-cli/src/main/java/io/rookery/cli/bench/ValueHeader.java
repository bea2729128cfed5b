package io.rookery.cli.bench;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The head of each value: which run wrote it, and when it was due. */
record ValueHeader(long run) {
    static final int BYTES = 2 * Long.BYTES;

    void put(byte[] value, long dueNanos) {
        ByteBuffer.wrap(value).putLong(run).putLong(dueNanos);
    }

    /** Empty for a record that is not this run's. */
    OptionalLong dueNanos(byte @Nullable [] value) {
        if (value == null || value.length < BYTES) {
            return OptionalLong.empty();
        }
        ByteBuffer head = ByteBuffer.wrap(value);
        return head.getLong() == run ? OptionalLong.of(head.getLong()) : OptionalLong.empty();
    }
}
