package io.rookery.protocol.records;

import static io.rookery.protocol.ErrorCode.CORRUPT_MESSAGE;
import static io.rookery.protocol.ErrorCode.INVALID_RECORD;
import static io.rookery.protocol.ErrorCode.INVALID_TIMESTAMP;
import static io.rookery.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BatchValidatorTest {
    private static final long NOW = TestBatches.TIMESTAMP;
    private static final BatchRules RULES = BatchRules.builder()
            .maxBatchBytes(20_000)
            .maxPastMillis(1000)
            .maxFutureMillis(100)
            .maxInflatedBytes(1 << 20)
            .build();
    private static final BatchRules APPEND_TIME = BatchRules.builder()
            .maxBatchBytes(20_000)
            .appendTime(true)
            .maxPastMillis(0)
            .maxFutureMillis(0)
            .maxInflatedBytes(1 << 20)
            .build();
    private static final BatchRules KEYED = BatchRules.builder()
            .maxBatchBytes(20_000)
            .maxPastMillis(1000)
            .maxFutureMillis(100)
            .requiresKeys(true)
            .maxInflatedBytes(1 << 20)
            .build();

    private final ByteBuf batch = TestBatches.of("a", "b");

    @Test
    void sizeIsJudgedBeforeAnythingElse() {
        assertRefused(Unpooled.wrappedBuffer(new byte[20_001]), RULES, MESSAGE_TOO_LARGE);
        assertRefused(Unpooled.wrappedBuffer(new byte[20_000]), RULES, INVALID_RECORD);
    }

    @Test
    void sizeIsJudgedAgainAfterReencoding() {
        ByteBuf packed = new BatchBuilder(Compression.of(Codec.GZIP))
                .add(NOW, null, Unpooled.wrappedBuffer(new byte[500_000]))
                .build();
        var uncompressed = BatchRules.builder()
                .maxBatchBytes(20_000)
                .compression(Optional.of(Compression.of(Codec.NONE)))
                .maxPastMillis(0)
                .maxFutureMillis(0)
                .maxInflatedBytes(1 << 20)
                .build();

        assertThat(BatchValidator.validate(packed, RULES, NOW)).isSameAs(packed);
        assertRefused(packed, uncompressed, MESSAGE_TOO_LARGE);
    }

    @Test
    void itMustBeExactlyOneBatch() {
        for (int size = 0; size < batch.readableBytes(); size++) {
            assertRefused(batch.slice(0, size), RULES, INVALID_RECORD);
        }
        assertRefused(Unpooled.copiedBuffer(batch, batch), RULES, INVALID_RECORD);
        assertRefused(batch.copy().writeByte(0), RULES, INVALID_RECORD);
    }

    @Test
    void damageIsCorruption() {
        assertRefused(batch.copy().setByte(batch.readableBytes() - 2, 'x'), RULES, CORRUPT_MESSAGE);
        assertRefused(batch.copy().setByte(RecordBatch.MAGIC_AT, 3), RULES, CORRUPT_MESSAGE);
        assertRefused(batch.copy().setInt(RecordBatch.LENGTH_AT, 10), RULES, CORRUPT_MESSAGE);
        assertRefused(batch.copy().setInt(RecordBatch.LENGTH_AT, Integer.MAX_VALUE), RULES, CORRUPT_MESSAGE);
    }

    @Test
    void aHeaderThatNoProducerMayWriteIsRefused() {
        assertRefused(batch.copy().setByte(RecordBatch.MAGIC_AT, 1), RULES, INVALID_RECORD);
        assertRefused(batch.copy().setLong(0, 5), RULES, INVALID_RECORD);
        assertRefused(withAttributes(RecordBatch.CONTROL_BIT), RULES, INVALID_RECORD);
        assertRefused(withAttributes(5), RULES, ErrorCode.UNSUPPORTED_COMPRESSION_TYPE);
        assertRefused(TestBatches.idempotent(7, 0, -1, "a"), RULES, INVALID_RECORD);
    }

    @ParameterizedTest
    @CsvSource({"0, -1", "2, 2", "1, 0", "3, 2", "-2147483648, 2147483647", "2147483647, 2147483646"})
    void theCountsMustMatchTheRecords(int count, int lastOffsetDelta) {
        batch.setInt(RecordBatch.COUNT_AT, count).setInt(RecordBatch.LAST_OFFSET_DELTA_AT, lastOffsetDelta);

        assertRefused(resealed(batch), RULES, INVALID_RECORD);
    }

    @ParameterizedTest
    @CsvSource({
        "a length too short, 0c 000000 01 0261 00",
        "a length too long, 10 000000 01 0261 00 00",
        "a negative length, 01 000000 01 0261 00",
        "a value beyond the record, 0e 000000 01 7e61 00",
        "a negative header count, 0e 000000 01 0261 01",
        "a header that is missing, 0e 000000 01 0261 02",
        "a header without a name, 12 000000 01 0261 02 01 01",
        "an endless varint, ffffffffffff 000000 01 0261 00"
    })
    void aRecordMustBeWellFormed(String fault, String record) {
        assertThat(TestBatches.values(BatchValidator.validate(holding("0e 000000 01 0261 00"), RULES, NOW)))
                .containsExactly("a");

        assertThat(refusal(holding(record), RULES).code()).as(fault).isEqualTo(INVALID_RECORD);
    }

    @ParameterizedTest
    @EnumSource(Codec.class)
    void recordsThatAreNotNumberedInOrderAreRenumbered(Codec codec) {
        ByteBuf sent;
        try (var encoder = new BatchEncoder(RecordBatch.first(batch), Compression.of(codec))) {
            encoder.write(Unpooled.wrappedBuffer(HexFormat.of().parseHex("0e00000001026100" + "0e00000001026200")));
            sent = encoder.finish();
        }

        ByteBuf stored = BatchValidator.validate(sent, RULES, NOW);

        assertThat(TestBatches.values(stored)).containsExactly("a", "b");
        assertThat(RecordBatch.first(stored).codec()).isEqualTo(codec);
        assertThat(BatchValidator.validate(stored, RULES, NOW)).as("in order").isSameAs(stored);
    }

    @Test
    void anyNegativeLengthIsStoredAsTheUsualNull() {
        assertThat(BatchValidator.validate(holding("14 000000 03 0261 02 0268 7f"), RULES, NOW))
                .isEqualTo(holding("14 000000 01 0261 02 0268 01"));
    }

    @Test
    void timestampsOutOfBoundsAreNamed() {
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        LongStream.of(NOW - 1001, NOW - 1000, RecordBatch.NO_TIMESTAMP, NOW + 100, NOW + 101)
                .forEach(time -> builder.add(time, null, null));

        var refusal = (InvalidRecordsException) refusal(builder.build(), RULES);

        assertThat(refusal.code()).isEqualTo(INVALID_TIMESTAMP);
        assertThat(refusal.faults()).map(RecordFault::index).containsExactly(0, 4);
        assertThat(refusal.faults().get(0).message()).contains("message.timestamp.before.max.ms");
        assertThat(refusal.faults().get(1).message()).contains("message.timestamp.after.max.ms");
    }

    @Test
    void aCompactedTopicNeedsKeysAndTheListOfFaultsIsBounded() {
        String[] values = Collections.nCopies(1500, "").toArray(String[]::new);

        var refusal = (InvalidRecordsException) refusal(TestBatches.of(values), KEYED);

        assertThat(refusal.code()).isEqualTo(INVALID_RECORD);
        assertThat(refusal.faults()).hasSize(1000);
        assertThat(TestBatches.values(BatchValidator.validate(TestBatches.keyed(NOW, "=1", "b"), KEYED, NOW)))
                .containsExactly("1", null);
    }

    @Test
    void aWrongMaximumTimestampIsCorrected() {
        ByteBuf wrong = resealed(batch.copy().setLong(RecordBatch.MAX_TIMESTAMP_AT, -1));

        assertThat(BatchValidator.validate(wrong, RULES, NOW)).isSameAs(wrong).isEqualTo(batch);
    }

    @Test
    void appendTimeIsStampedInTheHeader() {
        RecordBatch stamped = RecordBatch.first(BatchValidator.validate(batch, APPEND_TIME, NOW + 5000));

        assertThat(stamped.hasValidChecksum()).isTrue();
        try (var cursor = RecordCursor.open(stamped)) {
            assertThat(cursor.next()).isTrue();
            assertThat(cursor.timestamp()).isEqualTo(NOW + 5000);
        }
    }

    @Test
    void aClientCannotSetTheBrokersBits() {
        ByteBuf marked = withAttributes(RecordBatch.APPEND_TIME_BIT | RecordBatch.DELETE_HORIZON_BIT);

        assertRefused(marked, APPEND_TIME, INVALID_TIMESTAMP);
        assertThat(BatchValidator.validate(marked, RULES, NOW)).isEqualTo(batch);
    }

    @Test
    void workThatCouldBeLongIsCostly() {
        var reencoding = BatchRules.builder()
                .maxBatchBytes(20_000)
                .compression(Optional.of(Compression.of(Codec.LZ4)))
                .maxPastMillis(0)
                .maxFutureMillis(0)
                .maxInflatedBytes(1 << 20)
                .build();
        ByteBuf large = TestBatches.of("x".repeat(10_000));

        assertThat(BatchValidator.isCostly(large, RULES)).isFalse();
        assertThat(BatchValidator.isCostly(large, reencoding)).isTrue();
        assertThat(BatchValidator.isCostly(large.setShort(RecordBatch.ATTRIBUTES_AT, Codec.LZ4.id()), reencoding))
                .isFalse();
        assertThat(BatchValidator.isCostly(large.setShort(RecordBatch.ATTRIBUTES_AT, Codec.ZSTD.id()), RULES))
                .isTrue();
        assertThat(BatchValidator.isCostly(Unpooled.EMPTY_BUFFER, RULES)).isFalse();
    }

    private ByteBuf withAttributes(int attributes) {
        return resealed(batch.copy().setShort(RecordBatch.ATTRIBUTES_AT, attributes));
    }

    private static ByteBuf holding(String record) {
        return resealed(TestBatches.of("a")
                .writerIndex(RecordBatch.HEADER_BYTES)
                .writeBytes(HexFormat.of().parseHex(record.replace(" ", ""))));
    }

    /** With a length and a checksum that fit what the test did to it. */
    static ByteBuf resealed(ByteBuf batch) {
        batch.setInt(RecordBatch.LENGTH_AT, batch.readableBytes() - RecordBatch.PREFIX_BYTES);
        RecordBatch.first(batch).updateChecksum();
        return batch;
    }

    private static ApiException refusal(ByteBuf records, BatchRules rules) {
        int references = records.refCnt();
        ApiException refusal = assertThrows(ApiException.class, () -> BatchValidator.validate(records, rules, NOW));
        assertThat(records.refCnt()).isEqualTo(references);
        return refusal;
    }

    private static void assertRefused(ByteBuf records, BatchRules rules, ErrorCode code) {
        assertThat(refusal(records, rules).code()).isEqualTo(code);
    }
}
