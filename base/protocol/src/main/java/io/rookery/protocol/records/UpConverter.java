package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Turns messages of format 0 or 1 into one batch of format 2, inflating one message at a time. The batch is on the heap,
 * so it need not be released. Bad messages are an {@link ApiException}.
 */
public final class UpConverter {
    private static final int NO_HEADERS_BYTES = 1;

    private final BatchEncoder encoder;
    private final ByteBuf encoded = Unpooled.buffer();
    private int count;
    private long firstOffset;
    private int lastOffsetDelta;
    private long baseTimestamp;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

    private UpConverter(BatchEncoder encoder) {
        this.encoder = encoder;
    }

    /**
     * A batch at offset 0 in the topic's codec, which has yet to pass the {@link BatchValidator}.
     *
     * @param messages a producer's plain messages, or its one wrapper; their offsets are ignored
     */
    public static ByteBuf ofProduced(ByteBuf messages, BatchRules rules) {
        LegacyMessage first = LegacyMessage.checked(messages);
        Codec codec = codecOf(first);
        HeaderChecks.checkSize(first.frame().sizeInBytes(), rules, "is");
        try (BatchEncoder encoder = encoder(rules.compression().orElse(Compression.of(codec)))) {
            var upgrade = new UpConverter(encoder);
            for (ByteBuf rest = messages.slice(); rest.isReadable(); ) {
                LegacyMessage message = LegacyMessage.checked(rest);
                int size = message.frame().sizeInBytes();
                if (message.isWrapper() && size != messages.readableBytes()) {
                    throw RecordInput.damaged("a compressed message must be the only one");
                }
                unwrap(message, rules.maxInflatedBytes(), record -> {
                    upgrade.add(record, upgrade.count);
                    HeaderChecks.checkSize(encoder.batch().readableBytes(), rules, "in format 2 is at least");
                });
                rest.skipBytes(size);
            }
            return upgrade.finish(first);
        }
    }

    /** The records of one whole message of a log, with their offsets, timestamps and codec. */
    public static RecordBatch ofStored(RecordBatch stored, int leaderEpoch) {
        LegacyMessage message = LegacyMessage.checked(stored.buffer().slice(stored.start(), stored.sizeInBytes()));
        try (BatchEncoder encoder = encoder(Compression.of(codecOf(message)))) {
            var upgrade = new UpConverter(encoder);
            unwrap(
                    message,
                    Long.MAX_VALUE,
                    record -> upgrade.add(record, record.frame().lastOffset()));
            RecordBatch batch = RecordBatch.first(upgrade.finish(message));
            // Inner offsets are absolute in format 0 and relative in format 1. Counting back from the last suits both.
            batch.place(stored.lastOffset() - batch.lastOffsetDelta(), leaderEpoch);
            return batch;
        }
    }

    private static BatchEncoder encoder(Compression compression) {
        return new BatchEncoder(new BatchBuilder(compression).header(), compression);
    }

    private static Codec codecOf(LegacyMessage message) {
        Codec codec = message.frame().codec();
        if (codec == Codec.ZSTD) {
            throw new ApiException(
                    ErrorCode.UNSUPPORTED_COMPRESSION_TYPE,
                    "zstd needs record format 2. Use a newer client or another codec.");
        }
        return codec;
    }

    /** Shows the messages in a wrapper, or else the message itself. Each is valid only during its turn. */
    private static void unwrap(LegacyMessage message, long maxInflatedBytes, Consumer<LegacyMessage> visitor) {
        if (!message.isWrapper()) {
            visitor.accept(message);
            return;
        }
        Codec codec = codecOf(message);
        ByteBuf value = Objects.requireNonNullElse(message.value(), Unpooled.EMPTY_BUFFER);
        ByteBuf packed = codec == Codec.LZ4 && message.frame().magic() == 0 ? LegacyLz4.mended(value) : value;
        try (var input = new RecordInput(codec, packed, 0, packed.readableBytes(), maxInflatedBytes)) {
            for (input.keepFromHere(); input.hasMore(); input.keepFromHere()) {
                LegacyMessage inner = readMessage(input);
                if (inner.isWrapper()
                        || inner.frame().magic() != message.frame().magic()) {
                    throw RecordInput.damaged("a compressed message may hold only plain ones of its own format");
                }
                visitor.accept(inner);
            }
        }
    }

    private static LegacyMessage readMessage(RecordInput input) {
        long start = input.position();
        input.skip(RecordBatch.PREFIX_BYTES);
        int size =
                RecordBatch.first(input.view(start, RecordBatch.PREFIX_BYTES)).sizeInBytes();
        if (size < RecordBatch.MIN_BYTES) {
            throw RecordInput.damaged("a message claims " + size + " bytes");
        }
        if (size > RecordCursor.MAX_KEPT_BYTES) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "A message has %d bytes once decompressed, and at most %d can be converted. Send smaller ones, or raise the broker's heap."
                            .formatted(size, RecordCursor.MAX_KEPT_BYTES));
        }
        input.skip(size - RecordBatch.PREFIX_BYTES);
        return LegacyMessage.checked(input.view(start, size));
    }

    private void add(LegacyMessage message, long offset) {
        if (count++ == 0) {
            firstOffset = offset;
            baseTimestamp = message.timestamp();
        }
        long offsetDelta = offset - firstOffset;
        if (offsetDelta < lastOffsetDelta || offsetDelta > Integer.MAX_VALUE) {
            throw RecordInput.damaged("the offsets in a compressed message go back, or lie too far apart");
        }
        lastOffsetDelta = (int) offsetDelta;
        maxTimestamp = Math.max(maxTimestamp, message.timestamp());
        ByteBuf key = message.key();
        ByteBuf value = message.value();
        int contentBytes = RecordEncoding.fieldBytes(key) + RecordEncoding.fieldBytes(value) + NO_HEADERS_BYTES;
        RecordEncoding.writeStart(encoded.clear(), message.timestamp() - baseTimestamp, lastOffsetDelta, contentBytes);
        RecordEncoding.writeField(encoded, key);
        RecordEncoding.writeField(encoded, value);
        encoder.write(encoded.writeZero(NO_HEADERS_BYTES));
    }

    private ByteBuf finish(LegacyMessage outer) {
        if (count == 0) {
            throw RecordInput.damaged("a compressed message holds nothing");
        }
        ByteBuf batch = encoder.batch()
                .setInt(RecordBatch.LAST_OFFSET_DELTA_AT, lastOffsetDelta)
                .setLong(RecordBatch.BASE_TIMESTAMP_AT, baseTimestamp)
                .setLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestamp)
                .setInt(RecordBatch.COUNT_AT, count);
        if (outer.frame().hasAppendTime()) {
            batch.setLong(RecordBatch.MAX_TIMESTAMP_AT, outer.timestamp())
                    .setShort(
                            RecordBatch.ATTRIBUTES_AT,
                            RecordBatch.first(batch).attributes() | RecordBatch.APPEND_TIME_BIT);
        }
        return encoder.finish();
    }
}
