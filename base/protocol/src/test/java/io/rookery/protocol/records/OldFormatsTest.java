package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Formats 0 and 1, with Kafka's client as the writer and the reader. */
class OldFormatsTest {
    private static final BatchRules RULES = rules(1 << 20, Long.MAX_VALUE);
    private static final long APPEND_TIME = 777;

    static Stream<Arguments> formats() {
        return Stream.of(Codec.NONE, Codec.GZIP, Codec.SNAPPY, Codec.LZ4)
                .flatMap(codec -> Stream.of(Arguments.of((byte) 0, codec), Arguments.of((byte) 1, codec)));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void storedMessagesAreReadAsKafkaReadsThem(byte magic, Codec codec) {
        for (TimestampType type : List.of(TimestampType.CREATE_TIME, TimestampType.LOG_APPEND_TIME)) {
            ByteBuf stored = byKafka(magic, codec, type, 40, 41, 45, 90);
            List<String> read = new ArrayList<>();
            for (ByteBuf rest = stored.slice(); rest.isReadable(); ) {
                RecordBatch batch = RecordBatch.first(rest);
                assertThat(batch.isPlausible() && batch.hasValidChecksum()).isTrue();
                try (RecordCursor records = RecordCursor.open(batch)) {
                    while (records.next()) {
                        read.add(line(records.offset(), records.timestamp(), nio(records.key()), nio(records.value())));
                    }
                }
                rest.skipBytes(batch.sizeInBytes());
            }
            assertThat(read).hasSize(4).isEqualTo(readByKafka(stored));
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aProducersMessagesBecomeOneValidBatch(byte magic, Codec codec) {
        ByteBuf sent = byKafka(magic, codec, TimestampType.CREATE_TIME, 0, 1, 2, 3);

        ByteBuf batch = BatchValidator.validate(UpConverter.ofProduced(sent, RULES), RULES, 0);

        assertThat(RecordBatch.first(batch).codec()).isEqualTo(codec);
        assertThat(readByKafka(batch)).isEqualTo(readByKafka(sent));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void batchesAreConvertedDownAsKafkaConvertsThem(byte magic, Codec codec) {
        for (TimestampType type : List.of(TimestampType.CREATE_TIME, TimestampType.LOG_APPEND_TIME)) {
            ByteBuf marker = new Marker(1, (short) 0, 0, true).toBatch(0);
            RecordBatch.first(marker).place(39, 0);
            ByteBuf log = Unpooled.wrappedBuffer(
                    byKafka((byte) 0, codec, type, 3, 4),
                    byKafka((byte) 1, codec, type, 7, 9),
                    marker,
                    byKafka((byte) 2, codec, type, 40, 41, 45));
            var downgrade = new DownConverter(magic, 3, Integer.MAX_VALUE);

            downgrade.add(log);

            MemoryRecords expected = MemoryRecords.readableRecords(log.nioBuffer())
                    .downConvert(magic, 3, Time.SYSTEM)
                    .records();
            assertThat(readByKafka(downgrade.messages()))
                    .hasSize(7)
                    .isEqualTo(readByKafka(Unpooled.wrappedBuffer(expected.buffer())));
            assertThat(MemoryRecords.readableRecords(downgrade.messages().nioBuffer())
                            .batches())
                    .allMatch(batch -> batch.magic() <= magic && batch.compressionType().id == codec.id());
        }
    }

    @Test
    void format0GetsTheLz4HeaderThatKafkaWrites() {
        ByteBuf ours = TestBatches.old(0, Codec.LZ4, 0, TestBatches.of("a"));
        ByteBuf kafkas = byKafka((byte) 0, Codec.LZ4, TimestampType.CREATE_TIME, 0);

        assertThat(ours.slice(RecordBatch.MIN_BYTES, 7)).isEqualTo(kafkas.slice(RecordBatch.MIN_BYTES, 7));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aLargeBatchIsConvertedPieceByPiece(byte magic, Codec codec) {
        long[] offsets = LongStream.range(0, 20_000).toArray();
        ByteBuf batch = byKafka((byte) 2, codec, TimestampType.CREATE_TIME, offsets);
        int pieces = 0;
        for (long next = 0; next < offsets.length; pieces++) {
            var downgrade = new DownConverter(magic, next, 50_000);
            downgrade.add(batch);
            assertThat(downgrade.messages().readableBytes()).isBetween(1, 50_000 + (codec == Codec.NONE ? 0 : 65_536));
            for (var record : MemoryRecords.readableRecords(downgrade.messages().nioBuffer())
                    .records()) {
                assertThat(record.offset()).isEqualTo(next++);
            }
        }
        assertThat(pieces).isGreaterThan(1);
    }

    @Test
    void whatCannotBeConvertedIsRefusedOnlyWhenItComesFirst() {
        ByteBuf damaged = byKafka((byte) 2, Codec.NONE, TimestampType.CREATE_TIME, 1);
        damaged.setByte(damaged.writerIndex() - 1, '!');
        Map.of(
                        ErrorCode.UNSUPPORTED_COMPRESSION_TYPE,
                        byKafka((byte) 2, Codec.ZSTD, TimestampType.CREATE_TIME, 1),
                        ErrorCode.CORRUPT_MESSAGE,
                        damaged)
                .forEach((code, batch) -> {
                    var downgrade = new DownConverter((byte) 1, 0, 1000);
                    downgrade.add(Unpooled.copiedBuffer(TestBatches.of("a"), batch));
                    assertThat(TestBatches.values(downgrade.messages())).containsExactly("a");
                    assertRefused(code, () -> new DownConverter((byte) 1, 1, 1000).add(batch));
                });
    }

    @Test
    void badMessagesAreRefusedWithTheirOwnErrors() {
        ByteBuf plain = TestBatches.old(1, Codec.NONE, 0, TestBatches.of("a", "b"));
        ByteBuf large = TestBatches.old(1, Codec.GZIP, 0, TestBatches.of("x".repeat(100_000)));

        assertRefused(
                ErrorCode.CORRUPT_MESSAGE,
                () -> UpConverter.ofProduced(plain.copy().setByte(plain.writerIndex() - 1, 0), RULES));
        assertRefused(
                ErrorCode.INVALID_RECORD, () -> UpConverter.ofProduced(plain.slice(0, plain.writerIndex() - 1), RULES));
        assertRefused(
                ErrorCode.INVALID_RECORD, () -> UpConverter.ofProduced(Unpooled.copiedBuffer(plain, large), RULES));
        assertRefused(ErrorCode.INVALID_RECORD, () -> UpConverter.ofProduced(wrapper(1, Codec.GZIP, large), RULES));
        assertRefused(ErrorCode.INVALID_RECORD, () -> UpConverter.ofProduced(wrapper(0, Codec.GZIP, plain), RULES));
        assertRefused(
                ErrorCode.INVALID_RECORD,
                () -> UpConverter.ofProduced(wrapper(1, Codec.GZIP, Unpooled.EMPTY_BUFFER), RULES));
        assertRefused(
                ErrorCode.UNSUPPORTED_COMPRESSION_TYPE,
                () -> UpConverter.ofProduced(wrapper(1, Codec.ZSTD, plain), RULES));
        assertRefused(ErrorCode.MESSAGE_TOO_LARGE, () -> UpConverter.ofProduced(plain, rules(70, Long.MAX_VALUE)));
        assertRefused(ErrorCode.MESSAGE_TOO_LARGE, () -> UpConverter.ofProduced(large, rules(1 << 20, 50_000)));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void damageUnderARightChecksumIsRefusedOrHarmless(byte magic, Codec codec) {
        ByteBuf intact = byKafka(magic, codec, TimestampType.CREATE_TIME, 0, 1, 2);
        int size = RecordBatch.first(intact).sizeInBytes();
        var random = new Random(1);
        for (int at = RecordBatch.MAGIC_AT; at < size; at++) {
            ByteBuf damaged = intact.copy().setByte(at, random.nextInt());
            var checksum = new CRC32();
            checksum.update(damaged.nioBuffer(RecordBatch.MAGIC_AT, size - RecordBatch.MAGIC_AT));
            damaged.setInt(RecordBatch.PREFIX_BYTES, (int) checksum.getValue());
            try {
                assertThat(readByKafka(UpConverter.ofProduced(damaged, RULES))).isNotEmpty();
            } catch (ApiException refusal) {
                assertThat(refusal.code()).isNotEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
            }
        }
    }

    private static BatchRules rules(int maxBytes, long maxInflatedBytes) {
        return BatchRules.builder()
                .maxBatchBytes(maxBytes)
                .maxInflatedBytes(maxInflatedBytes)
                .build();
    }

    private static ByteBuf wrapper(int magic, Codec codec, ByteBuf content) {
        ByteBuf packed = Unpooled.buffer();
        try (OutputStream deflater = CodecStreams.deflate(Compression.of(codec), new ByteBufOutputStream(packed))) {
            deflater.write(ByteBufUtil.getBytes(content));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        ByteBuf wrapper = Unpooled.buffer();
        LegacyMessage.write(wrapper, (byte) magic, 0, codec.id(), 0, null, packed);
        return wrapper;
    }

    /** Some records lack a key or a value, and timestamps are out of order. */
    private static ByteBuf byKafka(byte magic, Codec codec, TimestampType type, long... offsets) {
        var compression = org.apache.kafka.common.compress.Compression.of(CompressionType.forId(codec.id()))
                .build();
        try (var builder =
                MemoryRecords.builder(ByteBuffer.allocate(1024), magic, compression, type, offsets[0], APPEND_TIME)) {
            Header[] headers = magic == 2 ? new Header[] {new RecordHeader("h", new byte[1])} : new Header[0];
            for (long offset : offsets) {
                builder.appendWithOffset(
                        offset,
                        1000 + offset % 7,
                        offset % 3 == 0 ? null : Utils.utf8("k" + offset),
                        offset % 4 == 1 ? null : Utils.utf8("v" + offset),
                        headers);
            }
            return Unpooled.copiedBuffer(builder.build().buffer());
        }
    }

    private static List<String> readByKafka(ByteBuf bytes) {
        List<String> lines = new ArrayList<>();
        for (var batch : MemoryRecords.readableRecords(bytes.nioBuffer()).batches()) {
            batch.ensureValid();
            for (var record : batch) {
                record.ensureValid();
                lines.add(line(record.offset(), record.timestamp(), record.key(), record.value()));
            }
        }
        return lines;
    }

    private static ByteBuffer nio(ByteBuf bytes) {
        return bytes == null ? null : bytes.nioBuffer();
    }

    private static String line(long offset, long timestamp, ByteBuffer key, ByteBuffer value) {
        return offset + " at " + timestamp + ": " + (key == null ? null : UTF_8.decode(key)) + "="
                + (value == null ? null : UTF_8.decode(value));
    }

    private static void assertRefused(ErrorCode code, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
