package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.CoordinatorRecord;
import io.rookery.protocol.MessageWriter;
import org.jspecify.annotations.Nullable;

/** One record of the offsets topic. Without a value it deletes its key. */
public record GroupRecord(RecordKey key, @Nullable RecordValue value) implements CoordinatorRecord {
    public static GroupRecord tombstone(RecordKey key) {
        return new GroupRecord(key, null);
    }

    @Override
    public void writeKey(MessageWriter out) {
        key.write(out);
    }

    @Override
    public void writeValue(ByteBuf target) {
        if (value != null) {
            value.write(target);
        }
    }
}
