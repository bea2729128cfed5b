package io.rookery.routing.cursor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.routing.cursor.RouteCursor.Mark;
import io.rookery.routing.cursor.RouteRevisions.Revision;
import io.rookery.routing.cursor.StepPlan.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A route's stored entries, as docs/reference/stored-formats.md describes them. */
public final class RouteFormat {
    private static final byte VERSION = 0;

    private RouteFormat() {}

    public static byte[] encode(RouteCursor cursor) {
        return encode(out -> writeCursor(out, cursor));
    }

    public static byte[] encode(RouteRevisions revisions) {
        return encode(out -> writeList(out, revisions.revisions(), revision -> {
            out.writeLong(revision.fromOffset()).writeLong(revision.delayMillis());
            writeText(out, revision.filter());
        }));
    }

    public static byte[] encode(StepPlan plan) {
        return encode(out -> {
            writeCursor(out, plan.after());
            writeText(out, plan.target());
            out.writeLong(plan.targetId().high())
                    .writeLong(plan.targetId().low())
                    .writeLong(plan.producerId());
            writeList(out, plan.shares(), share -> {
                out.writeInt(share.partition()).writeInt(share.baseSequence()).writeLong(share.targetOffset());
                writeOffsets(out, share.sourceOffsets());
            });
        });
    }

    /** Like the other two, it throws an {@link ApiException} for bytes that it cannot read. */
    public static RouteCursor cursorIn(byte[] bytes) {
        return decode(bytes, RouteFormat::readCursor);
    }

    public static RouteRevisions revisionsIn(byte[] bytes) {
        return decode(
                bytes,
                in -> new RouteRevisions(readList(in, () -> {
                    long fromOffset = in.readLong();
                    long delayMillis = in.readLong();
                    return new Revision(fromOffset, readText(in), delayMillis);
                })));
    }

    public static StepPlan planIn(byte[] bytes) {
        return decode(
                bytes,
                in -> new StepPlan(
                        readCursor(in),
                        readText(in),
                        new Uuid(in.readLong(), in.readLong()),
                        in.readLong(),
                        readList(in, () -> new Share(in.readInt(), in.readInt(), in.readLong(), readOffsets(in)))));
    }

    private static byte[] encode(Consumer<ByteBuf> writer) {
        ByteBuf out = Unpooled.buffer().writeByte(VERSION);
        writer.accept(out);
        return ByteBufUtil.getBytes(out);
    }

    private static <T> T decode(byte[] bytes, Function<ByteBuf, T> reader) {
        ByteBuf in = Unpooled.wrappedBuffer(bytes);
        try {
            byte version = in.readByte();
            if (version != VERSION) {
                throw new ApiException(
                        ErrorCode.UNSUPPORTED_VERSION,
                        "The route's progress is stored in format " + version
                                + ", by a later release. Upgrade this broker.");
            }
            return reader.apply(in);
        } catch (IndexOutOfBoundsException cutShort) {
            throw new ApiException(
                    ErrorCode.CORRUPT_MESSAGE,
                    "The route's stored progress cannot be read. Remove the route and add it again.");
        }
    }

    private static void writeCursor(ByteBuf out, RouteCursor cursor) {
        writeList(
                out,
                cursor.marks(),
                mark -> out.writeLong(mark.scanOffset())
                        .writeLong(mark.watermark().dueMillis())
                        .writeLong(mark.watermark().offset()));
        out.writeLong(cursor.owedOffset()).writeInt(cursor.epoch());
        writeOffsets(out, cursor.copiedAhead().stream().sorted().toList());
    }

    private static RouteCursor readCursor(ByteBuf in) {
        return new RouteCursor(
                readList(in, () -> new Mark(in.readLong(), new DuePosition(in.readLong(), in.readLong()))),
                in.readLong(),
                in.readInt(),
                Set.copyOf(readOffsets(in)));
    }

    // As differences in zigzag varints, so that a record of an undelayed route takes one byte.
    private static void writeOffsets(ByteBuf out, List<Long> offsets) {
        out.writeInt(offsets.size());
        long previous = 0;
        for (long offset : offsets) {
            long difference = offset - previous;
            long rest = (difference << 1) ^ (difference >> 63);
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                out.writeByte((int) (rest & 0x7F) | 0x80);
            }
            out.writeByte((int) rest);
            previous = offset;
        }
    }

    private static List<Long> readOffsets(ByteBuf in) {
        List<Long> offsets = new ArrayList<>();
        long offset = 0;
        for (int left = in.readInt(); left > 0; left--) {
            long zigzag = 0;
            int shift = 0;
            byte next;
            do {
                next = in.readByte();
                zigzag |= (next & 0x7FL) << shift;
                shift += 7;
            } while (next < 0);
            offset += (zigzag >>> 1) ^ -(zigzag & 1);
            offsets.add(offset);
        }
        return offsets;
    }

    private static <T> void writeList(ByteBuf out, List<T> items, Consumer<T> writer) {
        out.writeInt(items.size());
        items.forEach(writer);
    }

    private static <T> List<T> readList(ByteBuf in, Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            items.add(reader.get());
        }
        return List.copyOf(items);
    }

    private static void writeText(ByteBuf out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length).writeBytes(bytes);
    }

    private static String readText(ByteBuf in) {
        return in.readCharSequence(in.readInt(), UTF_8).toString();
    }
}
