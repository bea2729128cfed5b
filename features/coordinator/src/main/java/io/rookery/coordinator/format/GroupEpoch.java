package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageWriter;

/** The epoch of a KIP-848 group or a share group, and when it began. A group without members has been so since then. */
public record GroupEpoch(int number, long sinceMillis) implements RecordValue {
    private static final VersionedValue FRAME = new VersionedValue("a group's epoch", 0, 0);

    public static GroupEpoch read(ByteBuf value) {
        return FRAME.read(value, in -> new GroupEpoch(in.int32(), in.int64()));
    }

    @Override
    public void write(ByteBuf target) {
        MessageWriter out = FRAME.start(target, 0);
        out.int32(number);
        out.int64(sinceMillis);
        out.taggedFieldCount(0);
    }
}
