package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Fuzzing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/**
 * Any bytes are either refused, or a batch that can be read and compacted. The first byte picks the topic's rules, and
 * whether the length and the checksum are made right, which a fuzzer could not do.
 */
public class BatchFuzzTest {
    private static final long NOW = TestBatches.TIMESTAMP;
    private static final int RAW = 1;
    private static final int APPEND_TIME = 2;
    private static final int KEYS = 4;
    private static final int REENCODE = 8;

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) {
            return;
        }
        ByteBuf batch = Unpooled.copiedBuffer(input, 1, input.length - 1);
        if ((input[0] & RAW) == 0 && batch.isReadable(RecordBatch.HEADER_BYTES)) {
            BatchValidatorTest.resealed(batch);
        }
        BatchRules rules = rules(input[0]);
        BatchValidator.isCostly(batch, rules);
        ByteBuf accepted;
        try {
            accepted = BatchValidator.validate(batch, rules, NOW);
        } catch (ApiException refused) {
            return;
        }
        RecordBatch stored = RecordBatch.first(accepted);
        List<String> values = TestBatches.values(accepted);
        assertThat(stored.hasValidChecksum()).isTrue();
        assertThat(values).hasSize(stored.count());
        ByteBuf compacted = BatchFilter.retain(stored, record -> record.offset() > 0, OptionalLong.of(NOW));
        assertThat(TestBatches.values(compacted)).isEqualTo(values.subList(1, values.size()));
    }

    @Test
    void everyCodecSeedsIt() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (Codec codec : Codec.values()) {
            ByteBuf batch = new BatchBuilder(Compression.of(codec))
                    .producer(7, (short) 0, 0)
                    .add(NOW, Unpooled.copyInt(1), Unpooled.copyLong(1, 1, 1, 1))
                    .add(NOW + 1, Unpooled.copyInt(2), null)
                    .build();
            for (int flags : List.of(0, RAW, APPEND_TIME | KEYS, REENCODE)) {
                seeds.add(
                        ByteBufUtil.getBytes(Unpooled.buffer().writeByte(flags).writeBytes(batch.slice())));
            }
        }

        Fuzzing.rehearse(BatchFuzzTest::fuzzerTestOneInput, seeds, 30);
    }

    private static BatchRules rules(int flags) {
        return BatchRules.builder()
                .maxBatchBytes(1 << 20)
                .compression((flags & REENCODE) == 0 ? Optional.empty() : Optional.of(Compression.of(Codec.SNAPPY)))
                .appendTime((flags & APPEND_TIME) != 0)
                .maxFutureMillis(3_600_000)
                .requiresKeys((flags & KEYS) != 0)
                .maxInflatedBytes(1 << 20)
                .build();
    }
}
