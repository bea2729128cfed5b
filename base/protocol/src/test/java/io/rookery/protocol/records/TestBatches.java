package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Uncompressed batches of text, at offset 0. They are on the heap, so a test need not release them. */
public final class TestBatches {
    /** The timestamp of records that are given none. It is when a simulation starts. */
    public static final long TIMESTAMP = 1_700_000_000_000L;

    private TestBatches() {}

    public static ByteBuf of(String... values) {
        return at(TIMESTAMP, values);
    }

    /** Every record has the same timestamp. */
    public static ByteBuf at(long timestamp, String... values) {
        return builder(timestamp, values).build();
    }

    public static ByteBuf idempotent(long producerId, int epoch, int sequence, String... values) {
        return builder(TIMESTAMP, values)
                .producer(producerId, (short) epoch, sequence)
                .build();
    }

    /** Each entry is a value and its headers, as in {@code soon rookery-ttl-ms=5}. */
    public static BatchBuilder withHeaders(Codec codec, long timestamp, String... entries) {
        var builder = new BatchBuilder(Compression.of(codec));
        for (String entry : entries) {
            List<String> words = List.of(entry.split(" "));
            builder.add(
                    timestamp,
                    null,
                    text(words.get(0)),
                    words.stream()
                            .skip(1)
                            .map(header -> header.split("=", 2))
                            .map(parts -> parts.length == 2
                                    ? RecordHeader.of(parts[0], parts[1])
                                    : new RecordHeader(text(parts[0]), null))
                            .toList());
        }
        return builder;
    }

    /** Each entry is {@code key=value}, or just {@code key} for a tombstone. */
    public static ByteBuf keyed(long timestamp, String... entries) {
        return keyed(builder(timestamp), timestamp, entries);
    }

    /** The entries are those of {@link #keyed}. */
    public static ByteBuf transactional(long producerId, int epoch, int sequence, String... entries) {
        return keyed(
                builder(TIMESTAMP).producer(producerId, (short) epoch, sequence).transactional(), TIMESTAMP, entries);
    }

    /** The batch's records from this offset on, in format 0 or 1: one message if there is a codec, else one each. */
    public static ByteBuf old(int magic, Codec codec, long offset, ByteBuf batch) {
        var builder = new BatchBuilder(Compression.of(codec));
        try (var records = RecordCursor.open(RecordBatch.first(batch))) {
            while (records.next()) {
                builder.add(records.timestamp(), records.key(), records.value());
            }
        }
        ByteBuf placed = builder.build();
        RecordBatch.first(placed).place(offset, 0);
        var downgrade = new DownConverter((byte) magic, offset, Integer.MAX_VALUE);
        downgrade.add(placed);
        return downgrade.messages();
    }

    private static ByteBuf keyed(BatchBuilder builder, long timestamp, String... entries) {
        for (String entry : entries) {
            String[] parts = entry.split("=", 2);
            builder.add(timestamp, text(parts[0]), parts.length == 2 ? text(parts[1]) : null);
        }
        return builder.build();
    }

    /** The values in all whole batches, with null for a tombstone. The records are not released. */
    public static List<String> values(Records records) {
        ByteBuf copy = Unpooled.buffer(records.sizeInBytes());
        records.copyTo(copy);
        return values(copy);
    }

    public static List<String> values(ByteBuf batches) {
        List<String> values = new ArrayList<>();
        ByteBuf rest = batches.slice();
        while (RecordBatch.first(rest).hasHeader()
                && rest.isReadable(RecordBatch.first(rest).sizeInBytes())) {
            RecordBatch batch = RecordBatch.first(rest);
            try (var cursor = RecordCursor.open(batch)) {
                while (cursor.next()) {
                    ByteBuf value = cursor.value();
                    values.add(value == null ? null : value.toString(StandardCharsets.UTF_8));
                }
            }
            rest.skipBytes(batch.sizeInBytes());
        }
        return values;
    }

    private static BatchBuilder builder(long timestamp, String... values) {
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        for (String value : values) {
            builder.add(timestamp, null, text(value));
        }
        return builder;
    }

    private static ByteBuf text(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.UTF_8));
    }
}
