package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decides whether a client's batch may enter a log, and makes it what the topic stores. */
public final class BatchValidator {
    private static final int MAX_FAULTS = 1000;
    private static final int COPY_BYTES = 16_384;
    // Cleared on every topic, since any may later get a setting that trusts them.
    private static final int BROKERS_BITS =
            RecordBatch.APPEND_TIME_BIT | RecordBatch.DELETE_HORIZON_BIT | RecordBatch.TAKE_TIME_BIT;

    private record Contents(long latestCreateTime, boolean regular, boolean needsTakeTime) {}

    private BatchValidator() {}

    /** Whether {@link #validate} belongs off the event loop. It is safe on any bytes. */
    public static boolean isCostly(ByteBuf records, BatchRules rules) {
        int size = records.readableBytes();
        if (size < RecordBatch.HEADER_BYTES || size > rules.maxBatchBytes()) {
            return false;
        }
        Codec codec = Codec.of(RecordBatch.first(records).codecId()).orElse(Codec.NONE);
        boolean mayCompressAgain = codec != Codec.NONE && rules.check().isPresent() && !rules.appendTime();
        return mayCompressAgain || needsReencoding(codec, rules) || maxInflatedBytes(records) > RecordBatch.CHEAP_BYTES;
    }

    /** The bytes must be as long as a header, whatever they hold. */
    static long maxInflatedBytes(ByteBuf records) {
        return InflationBound.of(
                Codec.of(RecordBatch.first(records).codecId()).orElse(Codec.NONE),
                records,
                records.readerIndex() + RecordBatch.HEADER_BYTES,
                records.readableBytes() - RecordBatch.HEADER_BYTES);
    }

    /**
     * Checks one batch from a client. A refusal is an {@link ApiException}.
     *
     * @return the same bytes, retained and with the header corrected in place, or a batch that is encoded anew; the
     *     caller must release it besides {@code records}
     */
    public static ByteBuf validate(ByteBuf records, BatchRules rules, long nowMillis) {
        RecordBatch batch = HeaderChecks.check(records, rules);
        Contents contents = checkRecords(batch, rules, nowMillis);
        correctHeader(batch, rules.appendTime(), rules.appendTime() ? nowMillis : contents.latestCreateTime());
        if (contents.needsTakeTime() && !rules.appendTime()) {
            return withTakeTime(batch, rules, nowMillis);
        }
        if (!contents.regular()) {
            return regular(batch, rules);
        }
        return needsReencoding(batch.codec(), rules) ? reencode(batch, rules) : records.retain();
    }

    private static boolean needsReencoding(Codec codec, BatchRules rules) {
        return rules.compression().isPresent() && rules.compression().get().codec() != codec;
    }

    private static Contents checkRecords(RecordBatch batch, BatchRules rules, long nowMillis) {
        long latest = RecordBatch.NO_TIMESTAMP;
        boolean regular = true;
        List<RecordFault> faults = new ArrayList<>();
        ErrorCode code = ErrorCode.INVALID_RECORD;
        boolean needsTakeTime = false;
        RecordCheck check = rules.check().orElse(null);
        try (var cursor = check == null
                ? RecordCursor.skimming(batch, rules.maxInflatedBytes())
                : RecordCursor.open(batch, rules.maxInflatedBytes())) {
            for (int index = 0; faults.size() < MAX_FAULTS && cursor.next(); index++) {
                if (rules.requiresKeys()) {
                    cursor.requireKeepable();
                }
                regular &= cursor.offsetDelta() == index;
                if (rules.requiresKeys() && !cursor.hasKey()) {
                    faults.add(new RecordFault(index, "It has no key, which a compacted topic needs."));
                } else if (!isTimely(cursor.createTime(), rules, nowMillis)) {
                    faults.add(new RecordFault(index, untimely(cursor.createTime(), rules, nowMillis)));
                    code = ErrorCode.INVALID_TIMESTAMP;
                } else if (check != null) {
                    Optional<String> fault = check.fault(cursor, nowMillis);
                    if (fault.isPresent()) {
                        faults.add(new RecordFault(index, fault.get()));
                    }
                    needsTakeTime = needsTakeTime || check.needsTakeTime(cursor);
                }
                latest = Math.max(latest, cursor.createTime());
            }
            regular &= !cursor.isIrregular();
        }
        if (!faults.isEmpty()) {
            throw new InvalidRecordsException(code, faults);
        }
        return new Contents(latest, regular, needsTakeTime);
    }

    private static boolean isTimely(long timestamp, BatchRules rules, long nowMillis) {
        return rules.appendTime()
                || timestamp == RecordBatch.NO_TIMESTAMP
                || (nowMillis - timestamp <= rules.maxPastMillis() && timestamp - nowMillis <= rules.maxFutureMillis());
    }

    private static String untimely(long timestamp, BatchRules rules, long nowMillis) {
        boolean past = timestamp < nowMillis;
        return "Its timestamp, %d, is more than %d ms %s the broker's time, %d. Check the producer's clock, or raise the topic's message.timestamp.%3$s.max.ms."
                .formatted(
                        timestamp,
                        past ? rules.maxPastMillis() : rules.maxFutureMillis(),
                        past ? "before" : "after",
                        nowMillis);
    }

    private static void correctHeader(RecordBatch batch, boolean appendTime, long maxTimestamp) {
        int attributes = (batch.attributes() & ~BROKERS_BITS) | (appendTime ? RecordBatch.APPEND_TIME_BIT : 0);
        if (attributes != batch.attributes() || maxTimestamp != batch.maxTimestamp()) {
            batch.buffer()
                    .setShort(batch.start() + RecordBatch.ATTRIBUTES_AT, attributes)
                    .setLong(batch.start() + RecordBatch.MAX_TIMESTAMP_AT, maxTimestamp);
            batch.updateChecksum();
        }
    }

    /**
     * For a batch that Kafka would take, but that not every consumer reads. Some old clients give every record the
     * offset delta 0, for one, and consumers would skip all but the first.
     */
    private static ByteBuf regular(RecordBatch batch, BatchRules rules) {
        ByteBuf rewritten = rewrite(batch, rules, OptionalLong.empty(), rules.maxBatchBytes());
        HeaderChecks.checkSize(rewritten.readableBytes(), rules, "in its regular encoding is at least");
        return rewritten;
    }

    /** The producer cannot know what this adds to a batch that it has filled to the limit, so there is room to spare. */
    private static ByteBuf withTakeTime(RecordBatch batch, BatchRules rules, long nowMillis) {
        long maxBytes = 2L * rules.maxBatchBytes();
        ByteBuf rewritten = rewrite(batch, rules, OptionalLong.of(nowMillis), maxBytes);
        if (rewritten.readableBytes() > maxBytes) {
            HeaderChecks.checkSize(rewritten.readableBytes(), rules, "with the broker's time in it is at least");
        }
        return rewritten;
    }

    /** It gives up once the result is too large. A take time becomes the base of the records' own timestamps. */
    private static ByteBuf rewrite(RecordBatch batch, BatchRules rules, OptionalLong takeTime, long maxBytes) {
        Compression compression = rules.compression().orElseGet(() -> Compression.of(batch.codec()));
        long baseTimestamp = takeTime.orElse(batch.baseTimestamp());
        ByteBuf start = Unpooled.buffer();
        try (var cursor = RecordCursor.open(batch);
                var encoder = new BatchEncoder(batch, compression)) {
            ByteBuf target = encoder.batch().setLong(RecordBatch.BASE_TIMESTAMP_AT, baseTimestamp);
            if (takeTime.isPresent()) {
                target.setShort(
                        RecordBatch.ATTRIBUTES_AT, RecordBatch.first(target).attributes() | RecordBatch.TAKE_TIME_BIT);
            }
            for (int index = 0; target.readableBytes() <= maxBytes && cursor.next(); index++) {
                ByteBuf content = cursor.content();
                RecordEncoding.writeStart(
                        start.clear(), cursor.createTime() - baseTimestamp, index, content.readableBytes());
                encoder.write(start);
                encoder.write(content);
            }
            return encoder.finish();
        }
    }

    // A record's encoding does not depend on the codec, so the bytes pass from one stream to the other unparsed.
    private static ByteBuf reencode(RecordBatch batch, BatchRules rules) {
        try (InputStream records = CodecStreams.inflate(batch, rules.maxInflatedBytes());
                var encoder = new BatchEncoder(batch, rules.compression().orElseThrow())) {
            ByteBuf chunk = Unpooled.buffer(COPY_BYTES);
            while (encoder.batch().readableBytes() <= rules.maxBatchBytes()
                    && chunk.clear().writeBytes(records, COPY_BYTES) > 0) {
                encoder.write(chunk);
            }
            ByteBuf reencoded = encoder.finish();
            HeaderChecks.checkSize(reencoded.readableBytes(), rules, "in the topic's compression is at least");
            return reencoded;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
