package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.rookery.protocol.ApiException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Rookery stores nothing that Kafka's consumer stops at, and every producer's batch that it can read. */
class BatchAgreementTest {
    private static final int ROUNDS = Integer.getInteger("rookery.rounds", 1000);
    private static final BatchRules RULES = BatchRules.builder()
            .maxBatchBytes(1 << 20)
            .maxInflatedBytes(1 << 20)
            .build();

    static Stream<Arguments> formats() {
        return IntStream.rangeClosed(0, RecordBatch.MAGIC)
                .boxed()
                .flatMap(magic -> Stream.of(Codec.values())
                        .filter(codec -> codec != Codec.ZSTD || magic == RecordBatch.MAGIC)
                        .map(codec -> Arguments.of(magic, codec)));
    }

    @ParameterizedTest(name = "format {0}, {1}")
    @MethodSource("formats")
    void onDamagedAndUnusualBatches(int magic, Codec codec) throws IOException {
        var batches = new OddBatches(31L * magic + codec.id(), magic, codec);
        int taken = 0;
        for (int round = 0; round < ROUNDS; round++) {
            taken += compareOn(batches.next(), magic) ? 1 : 0;
        }

        assertThat(taken).isBetween(ROUNDS / 4, ROUNDS * 3 / 4);
    }

    /** Returns whether the batch was taken. */
    private static boolean compareOn(ByteBuf sent, int magic) {
        String bytes = ByteBufUtil.hexDump(sent);
        Optional<List<String>> fromKafka = KafkaVerdicts.consumed(sent);
        ByteBuf stored;
        try {
            stored = store(sent.copy(), magic);
        } catch (ApiException refusal) {
            assertThat(fromKafka.isEmpty() || fromKafka.get().isEmpty() || mayRefuse(sent, magic))
                    .as("%s: %s", refusal.getMessage(), bytes)
                    .isTrue();
            return false;
        }
        Optional<List<String>> fromRookery = KafkaVerdicts.consumed(stored);
        assertThat(fromRookery).as(bytes).isPresent();
        // A producer's claim that a broker has stamped the time is struck out.
        if (fromKafka.isPresent() && !RecordBatch.first(sent).hasAppendTime()) {
            assertThat(fromRookery).as(bytes).isEqualTo(fromKafka);
        }
        return true;
    }

    private static boolean mayRefuse(ByteBuf sent, int magic) {
        // To acknowledge a message that is cut short would be to lose it.
        return magic == RecordBatch.MAGIC
                ? !KafkaVerdicts.hasProducersHeader(sent)
                : KafkaVerdicts.endInPartOfAMessage(sent);
    }

    private static ByteBuf store(ByteBuf sent, int magic) {
        ByteBuf current = magic == RecordBatch.MAGIC ? sent : UpConverter.ofProduced(sent, RULES);
        return BatchValidator.validate(current, RULES, TestBatches.TIMESTAMP);
    }
}
