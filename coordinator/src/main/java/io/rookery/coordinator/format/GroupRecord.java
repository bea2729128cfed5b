package io.rookery.coordinator.format;

import org.jspecify.annotations.Nullable;

/** One record of the offsets topic. Without a value it deletes its key. */
public record GroupRecord(RecordKey key, @Nullable RecordValue value) {
    public static GroupRecord tombstone(RecordKey key) {
        return new GroupRecord(key, null);
    }
}
