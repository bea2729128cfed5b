package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import net.jpountz.xxhash.XXHashFactory;

/** In format 0, the checksum of an LZ4 frame's header wrongly covers the frame's magic number too. */
final class LegacyLz4 {
    private static final int FLAGS_AT = 4;
    private static final int CONTENT_SIZE_FLAG = 0x08;
    private static final int USUAL_CHECKSUM_AT = 6;

    private LegacyLz4() {}

    /** A copy that the library accepts. Some clients wrote the right checksum, so the stored one is not compared. */
    static ByteBuf mended(ByteBuf frame) {
        return withChecksumFrom(FLAGS_AT, Unpooled.copiedBuffer(frame));
    }

    /** Gives a frame the checksum that readers of format 0 insist on. */
    static void spoil(ByteBuf frame) {
        withChecksumFrom(0, frame);
    }

    private static ByteBuf withChecksumFrom(int from, ByteBuf frame) {
        boolean hasSize = frame.isReadable(USUAL_CHECKSUM_AT) && (frame.getByte(FLAGS_AT) & CONTENT_SIZE_FLAG) != 0;
        int at = USUAL_CHECKSUM_AT + (hasSize ? Long.BYTES : 0);
        if (!frame.isReadable(at + 1)) {
            throw RecordInput.damaged("an LZ4 frame is cut short");
        }
        byte[] covered = ByteBufUtil.getBytes(frame, from, at - from);
        int hash = XXHashFactory.fastestInstance().hash32().hash(covered, 0, covered.length, 0);
        return frame.setByte(at, hash >> Byte.SIZE);
    }
}
