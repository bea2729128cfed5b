package io.rookery.queues.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How far a partition's dead letters have been sent back, newest first. A mark is stored in one write with the records
 * that it makes available, so no dead letter is sent back twice.
 */
public record RedriveMarks(List<Mark> marks) {
    public static final long NO_OFFSET = -1;

    static final long KEY = -2;

    private static final int VERSION = 0;
    // There is one, unless the dead-letter topic is replaced or gains partitions.
    private static final int MAX_MARKS = 64;

    /** The last dead letter that was sent back from a partition of a dead-letter topic. */
    public record Mark(TopicIdPartition deadLetters, int leaderEpoch, long offset) {}

    /** Adds a key's marks to the entries that are to replace its own. */
    public static Map<Long, Bytes> carryOver(Map<Long, Bytes> before, Map<Long, Bytes> after) {
        Map<Long, Bytes> entries = new TreeMap<>(after);
        entries.compute(KEY, (key, none) -> before.get(KEY));
        return entries;
    }

    public long offsetIn(TopicIdPartition deadLetters) {
        return marks.stream()
                .filter(mark -> mark.deadLetters().equals(deadLetters))
                .mapToLong(Mark::offset)
                .findFirst()
                .orElse(NO_OFFSET);
    }

    public RedriveMarks with(Mark next) {
        return new RedriveMarks(Stream.concat(
                        Stream.of(next),
                        marks.stream().filter(mark -> !mark.deadLetters().equals(next.deadLetters())))
                .limit(MAX_MARKS)
                .toList());
    }

    static RedriveMarks read(Map<Long, Bytes> entries) {
        ByteBuf input = entries.getOrDefault(KEY, Bytes.EMPTY).asBuffer();
        if (input.isReadable() && input.readByte() != VERSION) {
            throw new ApiException(
                    ErrorCode.UNKNOWN_SERVER_ERROR,
                    "A later release wrote the group's stored state. Upgrade this broker.");
        }
        List<Mark> marks = new ArrayList<>();
        while (input.isReadable()) {
            var deadLetters = new TopicIdPartition(new Uuid(input.readLong(), input.readLong()), input.readInt());
            marks.add(new Mark(deadLetters, input.readInt(), input.readLong()));
        }
        return new RedriveMarks(List.copyOf(marks));
    }

    Bytes write() {
        ByteBuf output = Unpooled.buffer().writeByte(VERSION);
        for (Mark mark : marks) {
            Uuid id = mark.deadLetters().topicId();
            output.writeLong(id.high())
                    .writeLong(id.low())
                    .writeInt(mark.deadLetters().index());
            output.writeInt(mark.leaderEpoch()).writeLong(mark.offset());
        }
        return Bytes.wrap(ByteBufUtil.getBytes(output));
    }
}
