package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.sun.management.ThreadMXBean;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** The framings of other clients, and compressed bytes that lie. */
class CompressedInputTest {
    private static final long NOW = TestBatches.TIMESTAMP;
    private static final BatchRules RULES = BatchRules.builder()
            .maxBatchBytes(8 << 20)
            .maxInflatedBytes(1 << 20)
            .build();
    private static final List<String> VALUES = List.of("one", "two".repeat(50_000), "three");

    private final ByteBuf plain = TestBatches.of(VALUES.toArray(String[]::new));
    private final byte[] records = ByteBufUtil.getBytes(plain.slice().skipBytes(RecordBatch.HEADER_BYTES));

    @Test
    void aBareSnappyBlockIsRead() throws IOException {
        assertValid(batchOf(Codec.SNAPPY, Snappy.compress(records)));
    }

    @Test
    void aZstdFrameWithItsSizeIsRead() {
        assertValid(batchOf(Codec.ZSTD, Zstd.compress(records)));
    }

    @Test
    void anLz4FrameWithItsSizeAndChecksumsIsRead() throws IOException {
        ByteBuf frame = Unpooled.buffer();
        try (OutputStream out = new LZ4FrameOutputStream(
                new ByteBufOutputStream(frame),
                LZ4FrameOutputStream.BLOCKSIZE.SIZE_256KB,
                records.length,
                LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE,
                LZ4FrameOutputStream.FLG.Bits.CONTENT_SIZE,
                LZ4FrameOutputStream.FLG.Bits.CONTENT_CHECKSUM,
                LZ4FrameOutputStream.FLG.Bits.BLOCK_CHECKSUM)) {
            out.write(records);
        }

        assertValid(batchOf(Codec.LZ4, ByteBufUtil.getBytes(frame)));
        assertRefused(
                batchOf(Codec.LZ4, hex("502a4d18 00000000" + ByteBufUtil.hexDump(frame))), ErrorCode.INVALID_RECORD);
    }

    @ParameterizedTest
    @CsvSource({
        "version 0, SNAPPY, 82534e4150505900 00000000 00000001 0000000a 081c 0e00000001026100",
        "a negative version, SNAPPY, 82534e4150505900 80000001 00000001 0000000a 081c 0e00000001026100",
        "a stray byte, SNAPPY, 82534e4150505900 00000001 00000001 0000000a 081c 0e00000001026100 00",
        "a second header, SNAPPY, 82534e4150505900 00000001 00000001 82534e4150505900 00000001 00000001"
                + " 0000000a 081c 0e00000001026100",
        "an empty block, LZ4, 04224d18 604082 08000080 0e00000001026100 01000000 00 00000000",
        "a wrong content checksum, LZ4, 04224d18 6440a7 08000080 0e00000001026100 00000000 00000000",
        "a stray byte, LZ4, 04224d18 604082 08000080 0e00000001026100 00000000 00"
    })
    void aFramingThatSomeConsumersStopAtIsWrittenAnew(String oddity, Codec codec, String framed) {
        ByteBuf regular = new BatchBuilder(Compression.of(codec))
                .add(NOW, null, Unpooled.wrappedBuffer(hex("61")))
                .build();

        assertThat(BatchValidator.validate(batchOf(regular, codec, hex(framed)), RULES, NOW))
                .as(oddity)
                .isEqualTo(regular);
    }

    @Test
    void recordsBehindAnEmptyLz4BlockAreRefusedSinceConsumersEndThere() {
        byte[] frame = hex("04224d18 604082 01000000 00 08000080 0e00000001026100 00000000");

        assertRefused(batchOf(TestBatches.of("a"), Codec.LZ4, frame), ErrorCode.INVALID_RECORD);
    }

    @Test
    void zstdMayAskForTheJavaClientsLargestWindowButNoMore() {
        String oneRawBlock = "410000 0e000000 01 0261 00";
        ByteBuf one = TestBatches.of("a");

        ByteBuf widest = batchOf(one, Codec.ZSTD, hex("28b52ffd 00 88" + oneRawBlock));

        assertThat(TestBatches.values(BatchValidator.validate(widest, RULES, NOW)))
                .containsExactly("a");
        assertRefused(batchOf(one, Codec.ZSTD, hex("28b52ffd 00 90" + oneRawBlock)), ErrorCode.INVALID_RECORD);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ffffffff07 00 61",
                "82534e4150505900 00000001 00000001 1fffffff 00",
                "82534e4150505900 00000001 00000001 00000007 ffffffff07 00 61"
            })
    void snappyIsNotGivenTheMemoryThatItAnnounces(String block) throws IOException {
        assertValid(batchOf(Codec.SNAPPY, Snappy.compress(records)));
        ByteBuf lying = batchOf(Codec.SNAPPY, hex(block));

        assertThat(bytesAllocatedBy(() -> assertRefused(lying, ErrorCode.INVALID_RECORD)))
                .isLessThan(8 << 20);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aRecordThatInflatesWithoutEndIsRefusedInBoundedMemory(Codec codec) {
        ByteBuf bomb;
        try (var encoder = new BatchEncoder(RecordBatch.first(TestBatches.of("a")), Compression.of(codec))) {
            // A record of 2^30 bytes, nearly all of them its value.
            encoder.write(Unpooled.wrappedBuffer(hex("8080808008 000000 01 80feffff07")));
            Collections.nCopies(32, Unpooled.wrappedBuffer(new byte[1 << 20])).forEach(encoder::write);
            bomb = encoder.finish();
        }

        assertThat(BatchValidator.isCostly(bomb, RULES)).isTrue();
        assertThat(bytesAllocatedBy(() -> assertRefused(bomb, ErrorCode.MESSAGE_TOO_LARGE)))
                .isLessThan(8 << 20);
    }

    @Test
    void aBareSnappyBlockIsRefusedBeforeItIsInflated() throws IOException {
        ByteBuf bomb = batchOf(Codec.SNAPPY, Snappy.compress(new byte[32 << 20]));
        assertRefused(bomb, ErrorCode.MESSAGE_TOO_LARGE);

        assertThat(bytesAllocatedBy(() -> assertRefused(bomb, ErrorCode.MESSAGE_TOO_LARGE)))
                .isLessThan(1 << 20);
    }

    @Test
    void aRecordTooLargeToCompactIsNeitherTakenByACompactedTopicNorReadIntoTheHeap() {
        ByteBuf huge = new BatchBuilder(Compression.of(Codec.LZ4))
                .add(NOW, Unpooled.copyInt(1), Unpooled.wrappedBuffer(new byte[64 << 20]))
                .build();
        BatchValidator.validate(
                huge,
                BatchRules.builder()
                        .maxBatchBytes(8 << 20)
                        .maxPastMillis(0)
                        .maxFutureMillis(0)
                        .maxInflatedBytes(128 << 20)
                        .build(),
                NOW);

        assertThatThrownBy(() -> BatchValidator.validate(
                        huge,
                        BatchRules.builder()
                                .maxBatchBytes(8 << 20)
                                .maxPastMillis(0)
                                .maxFutureMillis(0)
                                .requiresKeys(true)
                                .maxInflatedBytes(128 << 20)
                                .build(),
                        NOW))
                .hasMessageContaining("can be compacted");
        assertThatThrownBy(() -> TestBatches.values(huge)).hasMessageContaining("can be compacted");
    }

    @Test
    void anUncompressedBatchCostsNoMemoryPerRecord() {
        ByteBuf many = TestBatches.of(Collections.nCopies(100_000, "value").toArray(String[]::new));
        BatchValidator.validate(many, RULES, NOW);

        assertThat(bytesAllocatedBy(() -> BatchValidator.validate(many, RULES, NOW)))
                .isLessThan(10_000);
    }

    @ParameterizedTest
    @EnumSource
    void anyDamageUnderAGoodChecksumIsRefusedOrReadable(Codec codec) {
        var random = new Random(codec.id());
        var builder = new BatchBuilder(Compression.of(codec));
        IntStream.range(0, 5).forEach(i -> builder.add(NOW + i, Unpooled.copyInt(i), Unpooled.copyLong(i, i, i)));
        ByteBuf good = builder.build();
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            int index = random.nextInt(RecordBatch.HEADER_BYTES, good.readableBytes());
            ByteBuf damaged = BatchValidatorTest.resealed(
                    round % 5 == 0 ? good.copy(0, index) : good.copy().setByte(index, random.nextInt()));
            try {
                BatchValidator.validate(damaged, RULES, NOW);
            } catch (ApiException refusal) {
                refused++;
                continue;
            }
            assertThat(TestBatches.values(damaged)).hasSize(5);
        }
        assertThat(refused).isGreaterThan(200);
    }

    private ByteBuf batchOf(Codec codec, byte[] compressed) {
        return batchOf(plain, codec, compressed);
    }

    private static ByteBuf batchOf(ByteBuf model, Codec codec, byte[] compressed) {
        return BatchValidatorTest.resealed(model.copy(0, RecordBatch.HEADER_BYTES)
                .setShort(RecordBatch.ATTRIBUTES_AT, codec.id())
                .writeBytes(compressed));
    }

    private static void assertValid(ByteBuf batch) {
        assertThat(BatchValidator.validate(batch, RULES, NOW)).isSameAs(batch);
        assertThat(TestBatches.values(batch)).isEqualTo(VALUES);
    }

    private static void assertRefused(ByteBuf batch, ErrorCode code) {
        assertThatThrownBy(() -> BatchValidator.validate(batch, RULES, NOW))
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static long bytesAllocatedBy(Runnable work) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        work.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
