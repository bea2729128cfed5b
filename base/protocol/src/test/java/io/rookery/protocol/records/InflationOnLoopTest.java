package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.rookery.protocol.ApiException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which compressed batches an event loop checks itself, and that it judges them as a worker would. */
class InflationOnLoopTest {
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
    void onlyOneWholeZstdFrameWithASmallWindowIsSmall(String frame, boolean small, String digits) {
        ByteBuf bytes = Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits.replace(" ", "")));

        assertThat(InflationBound.isSmallZstdFrame(bytes)).as(frame).isEqualTo(small);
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

    @Test
    void aLoopsDecoderJudgesEachBatchAsAFreshOneDoes() throws Exception {
        var random = new Random(2);
        ByteBuf good = orders(Codec.ZSTD, 600);
        List<ByteBuf> batches = IntStream.range(0, 600)
                .mapToObj(round -> round % 3 == 0 ? good : damaged(good, random, round % 2 == 0 ? 16 : 5000))
                .toList();
        List<String> expected =
                batches.stream().map(InflationOnLoopTest::verdict).toList();

        assertThat(expected).contains("INVALID_RECORD");
        assertThat(onLoop(() -> SmallZstdStream.reads(direct(good).skipBytes(RecordBatch.HEADER_BYTES))))
                .isTrue();
        assertThat(onLoop(
                        () -> batches.stream().map(InflationOnLoopTest::verdict).toList()))
                .isEqualTo(expected);
    }

    @Test
    void twoCursorsOnOneLoopDoNotShareADecoder() throws Exception {
        ByteBuf batch = direct(orders(Codec.ZSTD, 2000));
        List<String> expected = TestBatches.values(batch);

        int records = onLoop(() -> {
            TestBatches.values(batch);
            try (var outer = RecordCursor.open(RecordBatch.first(batch))) {
                int count = 0;
                while (outer.next()) {
                    if (count++ == 0) {
                        assertThat(TestBatches.values(batch)).isEqualTo(expected);
                    }
                }
                return count;
            }
        });

        assertThat(records).isEqualTo(2000);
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

    private static String verdict(ByteBuf batch) {
        try {
            return TestBatches.values(BatchValidator.validate(direct(batch), RULES, TestBatches.TIMESTAMP))
                    .toString();
        } catch (ApiException refusal) {
            return refusal.code().name();
        }
    }

    private static ByteBuf direct(ByteBuf batch) {
        return Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(batch.readableBytes())
                .put(batch.nioBuffer())
                .flip());
    }

    private static <T> T onLoop(Callable<T> work) throws Exception {
        var task = new FutureTask<>(work);
        new FastThreadLocalThread(task).start();
        return task.get();
    }
}
