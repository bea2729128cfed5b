package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/**
 * A view of the batch header that starts at an index of a buffer. It checks nothing, and only the checksum methods
 * need the records to be in the buffer too.
 *
 * <p>A message of format 0 or 1 shows as a batch without producer or leader epoch, of one record at its last offset.
 * Only a {@link RecordCursor} can tell what else a compressed one holds.
 */
public record RecordBatch(ByteBuf buffer, int start) {
    /** The base offset and the length, which the length does not count. */
    public static final int PREFIX_BYTES = 12;

    public static final int HEADER_BYTES = 61;
    /** The shortest message of format 0. It covers the header of format 1 too. */
    public static final int MIN_BYTES = 26;

    public static final byte MAGIC = 2;
    public static final long NO_PRODUCER_ID = -1;
    public static final long NO_TIMESTAMP = -1;

    // About a millisecond of work as a rule, and a few at the worst.
    static final int CHEAP_BYTES = 4 << 20;

    static final int LENGTH_AT = 8;
    static final int LEADER_EPOCH_AT = 12;
    static final int MAGIC_AT = 16;
    static final int CHECKSUM_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    static final int BASE_TIMESTAMP_AT = 27;
    static final int MAX_TIMESTAMP_AT = 35;
    static final int PRODUCER_ID_AT = 43;
    static final int PRODUCER_EPOCH_AT = 51;
    static final int BASE_SEQUENCE_AT = 53;
    static final int COUNT_AT = 57;

    static final int CODEC_BITS = 0x07;
    static final int APPEND_TIME_BIT = 0x08;
    static final int TRANSACTIONAL_BIT = 0x10;
    static final int CONTROL_BIT = 0x20;
    static final int DELETE_HORIZON_BIT = 0x40;
    // Rookery's own. Kafka gives bits out from the lowest up, and some clients use bit 7 or the sign for themselves.
    static final int TAKE_TIME_BIT = 0x4000;

    /** The first batch in the readable bytes. */
    public static RecordBatch first(ByteBuf buffer) {
        return new RecordBatch(buffer, buffer.readerIndex());
    }

    /** Whether enough bytes follow the start for a header of the format that they name. */
    public boolean hasHeader() {
        int available = buffer.writerIndex() - start;
        return available >= HEADER_BYTES || (available >= MIN_BYTES && isOld());
    }

    /** Whether it is a message of format 0 or 1. */
    public boolean isOld() {
        return (magic() & ~1) == 0;
    }

    /** Whether its format is known, and its size is possible in that format. */
    public boolean isPlausible() {
        return isOld()
                ? sizeInBytes() >= LegacyMessage.overhead(magic())
                : magic() == MAGIC && sizeInBytes() >= HEADER_BYTES;
    }

    /** The sequence number that lies some records on; they wrap to 0 after 2^31-1. */
    public static int sequenceAfter(int sequence, int records) {
        return (sequence + records) & Integer.MAX_VALUE;
    }

    /** Sequences wrap around, so the shorter way from one to the other decides. */
    public static boolean sequencePrecedes(int sequence, int other) {
        int distance = (other - sequence) & Integer.MAX_VALUE;
        return distance > 0 && distance <= Integer.MAX_VALUE / 2;
    }

    public long baseOffset() {
        return buffer.getLong(start);
    }

    public long lastOffset() {
        return baseOffset() + lastOffsetDelta();
    }

    public int lastOffsetDelta() {
        return isOld() ? 0 : buffer.getInt(start + LAST_OFFSET_DELTA_AT);
    }

    /** As the header claims it: a damaged length can make it negative. */
    public int sizeInBytes() {
        return PREFIX_BYTES + buffer.getInt(start + LENGTH_AT);
    }

    public int leaderEpoch() {
        return isOld() ? -1 : buffer.getInt(start + LEADER_EPOCH_AT);
    }

    public byte magic() {
        return buffer.getByte(start + MAGIC_AT);
    }

    public int codecId() {
        return attributes() & CODEC_BITS;
    }

    public boolean hasAppendTime() {
        return (attributes() & APPEND_TIME_BIT) != 0;
    }

    public boolean isTransactional() {
        return (attributes() & TRANSACTIONAL_BIT) != 0;
    }

    public boolean isControl() {
        return (attributes() & CONTROL_BIT) != 0;
    }

    /** Whether the base timestamp is the time from which compaction may drop this batch's tombstones. */
    public boolean hasDeleteHorizon() {
        return (attributes() & DELETE_HORIZON_BIT) != 0;
    }

    /**
     * When the leader took the batch, by its own clock. A batch tells that only if it has LogAppendTime, or if a {@link
     * RecordCheck} asked for it and compaction has not since needed the place for a delete horizon.
     */
    public OptionalLong takeTime() {
        if (hasAppendTime()) {
            return OptionalLong.of(maxTimestamp());
        }
        return (attributes() & (TAKE_TIME_BIT | DELETE_HORIZON_BIT)) == TAKE_TIME_BIT
                ? OptionalLong.of(baseTimestamp())
                : OptionalLong.empty();
    }

    public long baseTimestamp() {
        return isOld() ? new LegacyMessage(this).timestamp() : buffer.getLong(start + BASE_TIMESTAMP_AT);
    }

    public long maxTimestamp() {
        return isOld() ? new LegacyMessage(this).timestamp() : buffer.getLong(start + MAX_TIMESTAMP_AT);
    }

    public boolean hasProducer() {
        return producerId() > NO_PRODUCER_ID;
    }

    public long producerId() {
        return isOld() ? NO_PRODUCER_ID : buffer.getLong(start + PRODUCER_ID_AT);
    }

    public short producerEpoch() {
        return isOld() ? -1 : buffer.getShort(start + PRODUCER_EPOCH_AT);
    }

    public int baseSequence() {
        return isOld() ? -1 : buffer.getInt(start + BASE_SEQUENCE_AT);
    }

    public int lastSequence() {
        return baseSequence() < 0 ? -1 : sequenceAfter(baseSequence(), lastOffsetDelta());
    }

    public int count() {
        return isOld() ? 1 : buffer.getInt(start + COUNT_AT);
    }

    public boolean hasValidChecksum() {
        return isOld()
                ? new LegacyMessage(this).hasValidChecksum()
                : buffer.getInt(start + CHECKSUM_AT) == computeChecksum();
    }

    /** Gives the batch its place in a log. The checksum does not cover these fields. */
    public void place(long baseOffset, int leaderEpoch) {
        buffer.setLong(start, baseOffset).setInt(start + LEADER_EPOCH_AT, leaderEpoch);
    }

    /** Makes the header claim format 2 and this size. The checksum covers neither. */
    public void frame(int sizeInBytes) {
        buffer.setInt(start + LENGTH_AT, sizeInBytes - PREFIX_BYTES).setByte(start + MAGIC_AT, MAGIC);
    }

    /** Makes the header claim a format that does not exist, so that no reader takes the bytes for a batch. */
    public void invalidate() {
        buffer.setByte(start + MAGIC_AT, -1);
    }

    /** Whether it has a record for each of its offsets. */
    public boolean isComplete() {
        return count() > lastOffsetDelta();
    }

    /** The readable bytes. Unless they are whole batches, as far as their headers tell, that is CORRUPT_MESSAGE. */
    public static List<RecordBatch> allIn(ByteBuf buffer) {
        List<RecordBatch> batches = new ArrayList<>();
        int at = buffer.readerIndex();
        while (at < buffer.writerIndex()) {
            var batch = new RecordBatch(buffer, at);
            if (!batch.hasHeader() || !batch.isPlausible() || batch.sizeInBytes() > buffer.writerIndex() - at) {
                throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The bytes from " + at + " on are no batch.");
            }
            batches.add(batch);
            at += batch.sizeInBytes();
        }
        return batches;
    }

    /** Its header and records, without a copy. */
    public ByteBuf bytes() {
        return buffer.slice(start, sizeInBytes());
    }

    /** Whether their headers alone show that their records can be walked on an event loop. */
    public static boolean areCheapToRead(List<RecordBatch> batches) {
        long worstBytes = 0;
        for (RecordBatch batch : batches) {
            worstBytes += (long) batch.sizeInBytes()
                    * Codec.of(batch.codecId()).orElse(Codec.NONE).worstInflation();
        }
        return worstBytes <= CHEAP_BYTES;
    }

    Codec codec() {
        return Codec.of(codecId())
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNSUPPORTED_COMPRESSION_TYPE,
                        "The batch names codec " + codecId() + ", which does not exist."));
    }

    int recordBytes() {
        return sizeInBytes() - HEADER_BYTES;
    }

    short attributes() {
        return isOld() ? new LegacyMessage(this).attributes() : buffer.getShort(start + ATTRIBUTES_AT);
    }

    void updateChecksum() {
        buffer.setInt(start + CHECKSUM_AT, computeChecksum());
    }

    private int computeChecksum() {
        var checksum = new CRC32C();
        checksum.update(buffer.nioBuffer(start + ATTRIBUTES_AT, sizeInBytes() - ATTRIBUTES_AT));
        return (int) checksum.getValue();
    }
}
