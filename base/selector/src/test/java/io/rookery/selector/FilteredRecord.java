package io.rookery.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.TestBatches;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A record with any bytes in its key and headers. */
final class FilteredRecord {
    private static final int BATCH_LENGTH_AT = 8;

    private final ByteBuf headers = Unpooled.buffer();
    private int headerCount;
    private byte @Nullable [] key;

    /** Entries are {@code name=value}, or {@code name} for a null value, between semicolons. The key is {@code #}. */
    static FilteredRecord of(String entries) {
        var record = new FilteredRecord();
        for (String entry : entries.isEmpty() ? new String[0] : entries.split(";")) {
            String[] parts = entry.split("=", 2);
            byte[] value = parts.length == 2 ? parts[1].getBytes(UTF_8) : null;
            if (parts[0].equals("#")) {
                record.key(value);
            } else {
                record.header(parts[0], value);
            }
        }
        return record;
    }

    FilteredRecord key(byte @Nullable [] bytes) {
        key = bytes;
        return this;
    }

    FilteredRecord header(String name, byte @Nullable [] value) {
        writeField(headers, name.getBytes(UTF_8));
        writeField(headers, value);
        headerCount++;
        return this;
    }

    boolean matches(String filter) {
        return read(Selector.parse(filter)::matches);
    }

    /** Unknown is what neither the filter nor its negation matches. */
    SqlTruth truthOf(String filter) {
        boolean plain = matches(filter);
        boolean negated = matches("NOT (" + filter + ")");
        if (plain && negated) {
            throw new AssertionError("Both it and its negation match: " + filter);
        }
        return plain || negated ? SqlTruth.of(plain) : SqlTruth.UNKNOWN;
    }

    <T> T read(Function<RecordCursor, T> reader) {
        ByteBuf record = Unpooled.buffer().writeZero(3);
        writeField(record, key);
        writeField(record, "value".getBytes(UTF_8));
        writeVarint(record, headerCount);
        record.writeBytes(headers.slice());

        ByteBuf batch = Unpooled.buffer().writeBytes(TestBatches.of("one"), RecordBatch.HEADER_BYTES);
        writeVarint(batch, record.readableBytes());
        batch.writeBytes(record).setInt(BATCH_LENGTH_AT, batch.readableBytes() - BATCH_LENGTH_AT - Integer.BYTES);
        try (var cursor = RecordCursor.open(RecordBatch.first(batch))) {
            cursor.next();
            return reader.apply(cursor);
        }
    }

    private static void writeField(ByteBuf target, byte @Nullable [] field) {
        writeVarint(target, field == null ? -1 : field.length);
        target.writeBytes(field == null ? new byte[0] : field);
    }

    private static void writeVarint(ByteBuf target, int value) {
        int rest = (value << 1) ^ (value >> 31);
        for (; rest >= 0x80; rest >>>= 7) {
            target.writeByte(rest | 0x80);
        }
        target.writeByte(rest);
    }
}
