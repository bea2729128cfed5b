package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The time at which the leader took a batch is in its bytes, where no client sees it. */
class TakeTimeTest {
    private static final long NOW = TestBatches.TIMESTAMP + 77;
    private static final BatchRules PLAIN = BatchRules.builder().build();

    private record NeedsTime(boolean needed) implements RecordCheck {
        @Override
        public Optional<String> fault(RecordCursor record, long nowMillis) {
            return Optional.empty();
        }

        @Override
        public boolean needsTakeTime(RecordCursor record) {
            return needed;
        }
    }

    @ParameterizedTest
    @EnumSource
    void kafkaReadsTheSameRecordsAndTimestamps(Codec codec) {
        var builder = new BatchBuilder(Compression.of(codec)).producer(7, (short) 1, 20);
        for (long timestamp : new long[] {NOW - 5, -1, 0, NOW + (1L << 40)}) {
            builder.add(timestamp, null, Unpooled.copyLong(timestamp), List.of(RecordHeader.of("h", "v")));
        }
        ByteBuf sent = builder.build();

        ByteBuf stored = BatchValidator.validate(sent.copy(), stamping().build(), NOW);

        assertThat(RecordBatch.first(stored).takeTime()).hasValue(NOW);
        assertThat(RecordBatch.first(stored).lastSequence()).isEqualTo(23);
        assertThat(RecordBatch.first(stored).codecId()).isEqualTo(codec.id());
        assertThat(asKafkaReadsIt(stored)).hasSize(4).isEqualTo(asKafkaReadsIt(sent));
        assertThat(asKafkaReadsIt(stored).get(0).headers()[0].key()).isEqualTo("h");
    }

    @Test
    void aProducerCannotClaimOne() {
        ByteBuf forged = BatchValidator.validate(TestBatches.of("a"), stamping().build(), 5);

        RecordBatch stored = RecordBatch.first(BatchValidator.validate(forged, PLAIN, NOW));

        assertThat(stored.takeTime()).isEmpty();
        assertThat(stored.hasValidChecksum()).isTrue();
    }

    @Test
    void aBatchIsEncodedAgainOnlyIfItMustBe() {
        ByteBuf sent = TestBatches.of("a");
        BatchRules checking =
                BatchRules.builder().check(Optional.of(new NeedsTime(false))).build();
        assertThat(BatchValidator.validate(sent, checking, NOW)).isSameAs(sent);
        assertThat(RecordBatch.first(sent).takeTime()).isEmpty();

        assertThat(BatchValidator.validate(sent, stamping().appendTime(true).build(), NOW))
                .isSameAs(sent);
        assertThat(RecordBatch.first(sent).takeTime()).hasValue(NOW);
    }

    @Test
    void aBatchAtTheLimitIsNotRefusedForWhatTheBrokerAdds() {
        ByteBuf sent = TestBatches.at(0, Collections.nCopies(1000, "").toArray(String[]::new));

        ByteBuf stored = BatchValidator.validate(
                sent, stamping().maxBatchBytes(sent.readableBytes()).build(), NOW);

        assertThat(stored.readableBytes()).isGreaterThan(sent.readableBytes());
        assertThat(asKafkaReadsIt(stored)).hasSize(1000);
    }

    @Test
    void compactionKeepsItUntilItNeedsThePlace() {
        RecordBatch stored = RecordBatch.first(
                BatchValidator.validate(TestBatches.of("a", "b"), stamping().build(), NOW));

        assertThat(RecordBatch.first(BatchFilter.retain(stored, record -> record.offset() == 1, OptionalLong.empty()))
                        .takeTime())
                .hasValue(NOW);
        assertThat(RecordBatch.first(BatchFilter.retain(stored, record -> true, OptionalLong.of(NOW + 9)))
                        .takeTime())
                .isEmpty();
    }

    @Test
    void compressingAgainLeavesTheEventLoop() {
        ByteBuf small = TestBatches.withHeaders(Codec.LZ4, NOW, "a").build();

        assertThat(BatchValidator.isCostly(small, PLAIN)).isFalse();
        assertThat(BatchValidator.isCostly(small, stamping().build())).isTrue();
        assertThat(BatchValidator.isCostly(TestBatches.of("a"), stamping().build()))
                .isFalse();
    }

    private static BatchRules.Builder stamping() {
        return BatchRules.builder().check(Optional.of(new NeedsTime(true)));
    }

    private static List<SimpleRecord> asKafkaReadsIt(ByteBuf batch) {
        MemoryRecords records = MemoryRecords.readableRecords(batch.nioBuffer().slice());
        records.batches().forEach(each -> each.ensureValid());
        return StreamSupport.stream(records.records().spliterator(), false)
                .map(SimpleRecord::new)
                .toList();
    }
}
