package io.rookery.queues.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A group's state in a partition, as the entries of one key of the progress store. The head has the end offset and the
 * latest unfinished ranges, and is as a rule the only entry. Older ranges lie in pages, each under the offset from
 * which it counts. docs/reference/stored-formats.md has the bytes.
 *
 * @param headFrom the offset from which the head has the ranges
 * @param ranges in order, with wall times, and none of them acquired
 * @param parked the entries of {@link ParkedLetters}, by offset
 */
public record StoredShareState(
        Head head,
        long headFrom,
        Set<Long> pages,
        List<RecordRange> ranges,
        RedriveMarks redriveMarks,
        Map<Long, Bytes> parked) {
    static final long HEAD_KEY = -1;

    private static final int VERSION = 0;
    private static final List<RecordState> STATES_BY_CODE =
            List.of(RecordState.AVAILABLE, RecordState.BACKING_OFF, RecordState.REJECTED, RecordState.EXHAUSTED);
    private static final DeliveryRules FOR_COUNTING =
            new DeliveryRules(0, 0, 0, List.of(Long.MAX_VALUE / 2), false, false);

    /** Everything below the end offset is finished, unless a range has it. */
    public record Head(long endOffset, EpochHistory epochs, long dead, long removedByRetention) {}

    /** The entries of a group that starts at this offset. An offset beyond the log's end counts as that end. */
    public static SortedMap<Long, Bytes> startingAt(long offset) {
        return startingAt(offset, EpochHistory.UNKNOWN);
    }

    /** The same from a leader, which knows the epochs, so that a truncation below the offset is noticed. */
    public static SortedMap<Long, Bytes> startingAt(long offset, EpochHistory epochs) {
        return new TreeMap<>(Map.of(HEAD_KEY, writeHead(new Head(offset, epochs, 0, 0), 0, List.of())));
    }

    /** For a group that had these entries. Dead letters that it owes below the offset stay owed, since those records do not come again. */
    public static SortedMap<Long, Bytes> resetTo(long offset, Map<Long, Bytes> before) {
        List<RecordRange> owed;
        try {
            owed = read(before).ranges().stream()
                    .filter(range -> range.state().isArchiving() && range.first() < offset)
                    .map(range -> range.within(0, offset - 1))
                    .toList();
        } catch (ApiException missingOrDamaged) {
            return startingAt(offset);
        }
        SortedMap<Long, Bytes> entries =
                new TreeMap<>(Map.of(HEAD_KEY, writeHead(new Head(offset, EpochHistory.UNKNOWN, 0, 0), 0, owed)));
        ParkedLetters.among(before).forEach((parked, entry) -> {
            if (parked < offset) {
                entries.put(ParkedLetters.keyOf(parked), entry);
            }
        });
        return entries;
    }

    /** The owner of all of a group's keys. */
    public static ProgressOwner ownerOf(String groupId) {
        return new ProgressOwner("share-group", groupId);
    }

    /**
     * Reads the entries of a key that has some.
     *
     * @throws ApiException with UNKNOWN_SERVER_ERROR, if this release cannot read them
     */
    public static StoredShareState read(Map<Long, Bytes> entries) {
        try {
            ByteBuf input = open(entries.getOrDefault(HEAD_KEY, Bytes.EMPTY));
            long endOffset = readNumber(input);
            long dead = readNumber(input);
            long removed = readNumber(input);
            List<EpochHistory.Start> starts = new ArrayList<>();
            for (long left = readNumber(input); left > 0; left--) {
                starts.add(new EpochHistory.Start((int) readNumber(input), readNumber(input)));
            }
            long headFrom = readNumber(input);
            var pages = new TreeMap<>(entries).tailMap(0L);
            List<RecordRange> ranges = new ArrayList<>();
            pages.forEach((from, page) -> readRanges(open(page), from, ranges));
            readRanges(input, headFrom, ranges);
            return new StoredShareState(
                    new Head(endOffset, new EpochHistory(starts), dead, removed),
                    headFrom,
                    new TreeSet<>(pages.keySet()),
                    ranges,
                    RedriveMarks.read(entries),
                    ParkedLetters.among(entries));
        } catch (IndexOutOfBoundsException cutShort) {
            throw unreadable("is damaged. Reset the group's offsets");
        }
    }

    /**
     * For whoever has no leader to ask. Held records show as waiting, and a truncation does not show.
     *
     * @param logStartOffset 0 if it is not known
     * @param logEndOffset 0 if it is not known, and then the records that nobody has read are not counted
     */
    public ShareSummary summary(long logStartOffset, long logEndOffset, long wallMillis) {
        return summary(logStartOffset, head.endOffset(), logEndOffset, wallMillis);
    }

    /** The same for a leader, which knows the {@link EpochHistory#agreedEnd}. */
    public ShareSummary summary(long logStartOffset, long agreedEnd, long logEndOffset, long wallMillis) {
        var partition = new SharePartition(this, FOR_COUNTING, DeliveryListener.NONE, wallMillis, wallMillis);
        partition.truncateTo(agreedEnd);
        partition.advanceTime(wallMillis);
        partition.advanceLogStart(logStartOffset);
        return partition.summary(logEndOffset);
    }

    static Bytes writeHead(Head head, long from, List<RecordRange> ranges) {
        ByteBuf output = Unpooled.buffer(64).writeByte(VERSION);
        writeNumber(output, head.endOffset());
        writeNumber(output, head.dead());
        writeNumber(output, head.removedByRetention());
        writeNumber(output, head.epochs().starts().size());
        for (EpochHistory.Start start : head.epochs().starts()) {
            writeNumber(output, start.epoch());
            writeNumber(output, start.offset());
        }
        writeNumber(output, from);
        return withRanges(output, from, ranges);
    }

    static Bytes writePage(long from, List<RecordRange> ranges) {
        return withRanges(Unpooled.buffer().writeByte(VERSION), from, ranges);
    }

    private static Bytes withRanges(ByteBuf output, long from, List<RecordRange> ranges) {
        long next = from;
        for (RecordRange range : ranges) {
            writeNumber(output, range.first() - next);
            writeNumber(output, range.size());
            output.writeByte(STATES_BY_CODE.indexOf(range.state()));
            writeNumber(output, range.deliveries());
            if (range.state() == RecordState.BACKING_OFF) {
                writeNumber(output, range.deadlineMillis());
            }
            next = range.last() + 1;
        }
        return Bytes.wrap(ByteBufUtil.getBytes(output));
    }

    private static void readRanges(ByteBuf input, long from, List<RecordRange> ranges) {
        long next = from;
        while (input.isReadable()) {
            long first = next + readNumber(input);
            next = first + readNumber(input);
            RecordState state = STATES_BY_CODE.get(input.readByte());
            int deliveries = (int) readNumber(input);
            long due = state == RecordState.BACKING_OFF ? readNumber(input) : 0;
            ranges.add(new RecordRange(first, next - 1, state, deliveries, "", due));
        }
    }

    static ByteBuf open(Bytes entry) {
        ByteBuf input = entry.asBuffer();
        int version = input.readByte();
        if (version != VERSION) {
            throw unreadable("has version " + version + ", which a later release wrote. Upgrade this broker");
        }
        return input;
    }

    private static ApiException unreadable(String why) {
        return new ApiException(ErrorCode.UNKNOWN_SERVER_ERROR, "The group's stored state " + why + ".");
    }

    private static void writeNumber(ByteBuf output, long number) {
        long rest = number;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            output.writeByte((int) (rest & 0x7f) | 0x80);
        }
        output.writeByte((int) rest);
    }

    private static long readNumber(ByteBuf input) {
        long number = 0;
        for (int shift = 0; true; shift += 7) {
            byte next = input.readByte();
            number |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }
}
