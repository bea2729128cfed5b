package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which compressed batches an event loop checks itself. */
class InflationBoundTest {
    private static final BatchRules RULES = BatchRules.builder().build();
    private static final String LAST_RAW_BLOCK = "410000 0e000000 01 0261 00";

    @ParameterizedTest
    @EnumSource(names = {"ZSTD", "LZ4"})
    void aBatchIsCostlyByWhatItCanHoldAndNotByItsOwnSize(Codec codec) {
        ByteBuf usual = orders(codec, 5000);
        ByteBuf dense = new BatchBuilder(Compression.of(codec))
                .add(TestBatches.TIMESTAMP, null, Unpooled.wrappedBuffer(new byte[RecordBatch.CHEAP_BYTES]))
                .build();

        assertThat(usual.readableBytes()).isGreaterThan(dense.readableBytes());
        assertThat(BatchValidator.isCostly(usual, RULES)).isFalse();
        assertThat(BatchValidator.isCostly(dense, RULES)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "a window of 4 MiB, true, 28b52ffd 00 60" + LAST_RAW_BLOCK,
        "its size for a window, true, 28b52ffd 20 08" + LAST_RAW_BLOCK,
        "a checksum, true, 28b52ffd 04 60" + LAST_RAW_BLOCK + "00000000",
        "a larger window, false, 28b52ffd 00 61" + LAST_RAW_BLOCK,
        "a vast size, false, 28b52ffd e0 00000000000000ff" + LAST_RAW_BLOCK,
        "a second frame, false, 28b52ffd 00 60" + LAST_RAW_BLOCK + "28b52ffd 00 60" + LAST_RAW_BLOCK,
        "an old format, false, 27b52ffd 00 60" + LAST_RAW_BLOCK,
        "no last block, false, 28b52ffd 00 60 400000 0e000000 01 0261 00"
    })
    void onlyOneWholeZstdFrameWithASmallWindowIsBoundByItsBlocks(String frame, boolean small, String digits) {
        ByteBuf bytes = Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits.replace(" ", "")));

        long bound = InflationBound.of(Codec.ZSTD, bytes, 0, bytes.readableBytes());
        assertThat(bound == 128 << 10).as(frame).isEqualTo(small);
    }

    @ParameterizedTest
    @EnumSource(names = {"ZSTD", "LZ4"})
    void noDamageMakesABatchInflatePastItsBound(Codec codec) {
        var random = new Random(1);
        ByteBuf good = orders(codec, 4000);
        for (int round = 0; round < 300; round++) {
            ByteBuf batch = damaged(good, random, 16);
            long inflated = 0;
            try (InputStream in = CodecStreams.inflate(RecordBatch.first(batch), Long.MAX_VALUE)) {
                for (long step = 1; step > 0; inflated += step) {
                    step = in.readNBytes(8192).length;
                }
            } catch (IOException | RuntimeException refused) {
                // What it gave until then counts too.
            }
            assertThat(inflated).isLessThanOrEqualTo(BatchValidator.maxInflatedBytes(batch));
        }
    }

    private static ByteBuf orders(Codec codec, int count) {
        var random = new Random(count);
        var builder = new BatchBuilder(Compression.of(codec));
        for (int i = 0; i < count; i++) {
            String value = "{\"order\":%d,\"status\":\"accepted\"}".formatted(random.nextLong());
            builder.add(TestBatches.TIMESTAMP, null, Unpooled.wrappedBuffer(value.getBytes(StandardCharsets.UTF_8)));
        }
        return builder.build();
    }

    private static ByteBuf damaged(ByteBuf good, Random random, int withinBytes) {
        int index = Math.min(good.readableBytes() - 1, RecordBatch.HEADER_BYTES + random.nextInt(withinBytes));
        return BatchValidatorTest.resealed(
                random.nextInt(5) == 0 ? good.copy(0, index) : good.copy().setByte(index, random.nextInt()));
    }
}
