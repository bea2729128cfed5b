package io.rookery.tracing.note;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Uuid;

/** The key of notes in their topic. A few neighbouring partitions share one, so that one read serves them all. */
public record NoteKey(Uuid topicId, int block) {
    private static final int PARTITIONS_PER_BLOCK = 16;

    public static NoteKey of(Uuid topicId, int partition) {
        return new NoteKey(topicId, partition / PARTITIONS_PER_BLOCK);
    }

    /** The partition of the notes' topic that has them. */
    public int partitionAmong(int partitions) {
        return Math.floorMod(topicId.low() + block, partitions);
    }

    public ByteBuf bytes() {
        return Unpooled.buffer(20)
                .writeLong(topicId.high())
                .writeLong(topicId.low())
                .writeInt(block);
    }
}
