package io.rookery.tracing.count;

import static io.rookery.tracing.note.NoteNumbers.read;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.protocol.Bytes;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.NoteNumbers;
import java.util.Map;
import java.util.Optional;

/**
 * How far a log is counted. Any cursor that was once stored is safe to go on from, so storing one needs no lease.
 *
 * @param leaderEpoch of the offset before it, or -1
 * @param millis when the last counted records were stored, or -1 if those before the offset were not counted
 * @param plainOffset from there to the offset, every offset was stored with a record that counts
 * @param startOffset the log's start, as far as its rise is noted
 */
public record CountCursor(long offset, int leaderEpoch, long millis, long plainOffset, long startOffset) {
    private static final int VERSION = 0;
    private static final long ENTRY = 0;
    private static final long MAX_UNSTORED_OFFSETS = 256;

    /** For a log of which nothing is known below the offset. */
    public static CountCursor at(long offset) {
        return new CountCursor(offset, -1, -1, offset, offset);
    }

    static Optional<CountCursor> in(Map<Long, Bytes> entries) {
        return Optional.ofNullable(entries.get(ENTRY))
                .map(Bytes::asBuffer)
                .filter(input -> input.readByte() == VERSION)
                .map(input -> new CountCursor(
                        read(input), NoteNumbers.readInt(input), read(input), read(input), read(input)));
    }

    Map<Long, Bytes> entries() {
        ByteBuf output = Unpooled.buffer().writeByte(VERSION);
        NoteNumbers.write(output, offset, leaderEpoch, millis, plainOffset, startOffset);
        return Map.of(ENTRY, Bytes.wrap(ByteBufUtil.getBytes(output)));
    }

    /** Each of many slow partitions would otherwise cost a write in each interval, to save a new leader one small read. */
    boolean isWorthStoringAfter(CountCursor stored) {
        return offset - stored.offset >= MAX_UNSTORED_OFFSETS
                || startOffset != stored.startOffset
                || leaderEpoch != stored.leaderEpoch
                || millis / BatchCounter.PERIOD_MILLIS != stored.millis / BatchCounter.PERIOD_MILLIS;
    }

    CountCursor after(CountNote note) {
        return new CountCursor(note.span().to(), note.leaderEpoch(), note.millis(), note.plainOffset(), startOffset);
    }

    CountCursor startingAt(long start) {
        return new CountCursor(offset, leaderEpoch, millis, plainOffset, start);
    }

    /** Leaves the offsets up to this one uncounted. */
    CountCursor skippingTo(long next, boolean arePlain) {
        return new CountCursor(next, -1, -1, arePlain ? plainOffset : next, startOffset);
    }

    /** After a truncation, the same offsets hold other records. */
    CountCursor checkedAgainst(Log log) {
        long epochEnd = leaderEpoch < 0 ? -1 : log.endOfEpoch(leaderEpoch).endOffset();
        long agreed = Math.min(epochEnd < 0 ? offset : epochEnd, log.endOffset());
        return agreed >= offset
                ? this
                : new CountCursor(agreed, -1, -1, Math.min(plainOffset, agreed), Math.min(startOffset, agreed));
    }
}
