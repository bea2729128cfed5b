package io.rookery.queues.group;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.format.VersionedValue;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MessageWriter;

/**
 * What is stored of a topic that a share group has met.
 *
 * @param firstCount the partitions that it had then
 * @param indexes a bit for each partition in which the group's start is fixed, as {@link BitSet#toByteArray} has them
 */
record StartedPartitions(int firstCount, Bytes indexes) implements RecordValue {
    private static final VersionedValue FRAME = new VersionedValue("a share group's topic", 0, 0);

    static StartedPartitions read(ByteBuf value) {
        return FRAME.read(value, in -> new StartedPartitions(in.int32(), in.bytes()));
    }

    @Override
    public void write(ByteBuf target) {
        MessageWriter out = FRAME.start(target, 0);
        out.int32(firstCount);
        out.bytes(indexes);
        out.taggedFieldCount(0);
    }
}
