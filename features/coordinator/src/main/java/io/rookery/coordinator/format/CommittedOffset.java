package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageWriter;

/**
 * A group's position in a partition.
 *
 * @param expireMillis {@link #NO_TIME} unless an old client chose a retention of its own
 */
public record CommittedOffset(long offset, int leaderEpoch, String metadata, long commitMillis, long expireMillis)
        implements RecordValue {
    private static final VersionedValue FRAME = new VersionedValue("an offset", 4, 4);
    private static final int WITH_EXPIRY = 1;
    private static final int WITH_LEADER_EPOCH = 3;

    static CommittedOffset read(ByteBuf value) {
        return FRAME.read(
                value,
                in -> new CommittedOffset(
                        in.int64(),
                        in.version() >= WITH_LEADER_EPOCH ? in.int32() : -1,
                        in.string(),
                        in.int64(),
                        in.version() == WITH_EXPIRY ? in.int64() : NO_TIME));
    }

    @Override
    public void write(ByteBuf target) {
        boolean expires = expireMillis != NO_TIME;
        MessageWriter out = FRAME.start(target, expires ? WITH_EXPIRY : WITH_LEADER_EPOCH);
        out.int64(offset);
        if (!expires) {
            out.int32(leaderEpoch);
        }
        out.string(metadata);
        out.int64(commitMillis);
        if (expires) {
            out.int64(expireMillis);
        }
    }
}
