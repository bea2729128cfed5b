package io.rookery.protocol.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.MutableRecordBatch;
import org.apache.kafka.common.record.SimpleRecord;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches pass between Rookery and Kafka's own client, in every codec. */
class KafkaBatchesTest {
    private static final long NOW = TestBatches.TIMESTAMP;
    private static final int ROUNDS = 20;

    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource
    void theCursorReadsWhatKafkaWrote(Codec codec) {
        for (int round = 0; round < ROUNDS; round++) {
            List<SimpleRecord> records = randomRecords(true);
            try (var cursor = RecordCursor.open(RecordBatch.first(byKafka(codec, 40, records)))) {
                for (int i = 0; i < records.size(); i++) {
                    assertThat(cursor.next()).isTrue();
                    assertThat(cursor.offset()).isEqualTo(40 + i);
                    assertThat(cursor.timestamp()).isEqualTo(records.get(i).timestamp());
                    assertThat(cursor.key()).isEqualTo(wrap(records.get(i).key()));
                    assertThat(cursor.value()).isEqualTo(wrap(records.get(i).value()));
                }
                assertThat(cursor.next()).isFalse();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aVisitorSeesTheKeysAndHeadersThatKafkaWrote(Codec codec) {
        for (int round = 0; round < ROUNDS; round++) {
            List<SimpleRecord> records = randomRecords(true);
            try (var cursor = RecordCursor.open(RecordBatch.first(byKafka(codec, 0, records)))) {
                for (SimpleRecord record : records) {
                    List<ByteBuffer> expected = new ArrayList<>();
                    expected.add(record.key());
                    for (Header header : record.headers()) {
                        expected.add(StandardCharsets.UTF_8.encode(header.key()));
                        expected.add(header.value() == null ? null : ByteBuffer.wrap(header.value()));
                    }

                    assertThat(cursor.next()).isTrue();
                    assertThat(visited(cursor)).isEqualTo(expected).isEqualTo(visited(cursor));
                }
                assertThat(cursor.next()).isFalse();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void kafkaReadsWhatTheBuilderWrote(Codec codec) {
        for (int round = 0; round < ROUNDS; round++) {
            List<SimpleRecord> records = randomRecords(false);
            var builder = new BatchBuilder(Compression.of(codec)).producer(7, (short) 2, 11);
            records.forEach(each -> builder.add(each.timestamp(), wrap(each.key()), wrap(each.value())));

            MutableRecordBatch read = readByKafka(builder.build());

            assertThat(recordsOf(read)).isEqualTo(records);
            assertThat((int) read.compressionType().id).isEqualTo(codec.id());
            ByteBuf plain = byKafka(Codec.NONE, 0, records);
            if (codec == Codec.NONE) {
                assertThat(builder.build()).isEqualTo(plain.setInt(RecordBatch.LEADER_EPOCH_AT, -1));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aValidBatchIsKeptByteForByte(Codec codec) {
        for (int round = 0; round < ROUNDS; round++) {
            ByteBuf sent = byKafka(codec, 0, randomRecords(true));
            ByteBuf frame = Unpooled.directBuffer()
                    .writeZero(9)
                    .writeBytes(sent.slice())
                    .skipBytes(9);

            ByteBuf valid = BatchValidator.validate(frame, rules(Optional.of(Compression.of(codec))), NOW);

            assertThat(valid).isSameAs(frame).isEqualTo(sent);
            assertThat(frame.release(2)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyCodecIsReencodedIntoEveryOther(Codec source) {
        for (Codec target : Codec.values()) {
            for (Compression compression : List.of(Compression.of(target), new Compression(target, 1))) {
                List<SimpleRecord> records = randomRecords(true);

                MutableRecordBatch read = readByKafka(
                        BatchValidator.validate(byKafka(source, 0, records), rules(Optional.of(compression)), NOW));

                assertThat((int) read.compressionType().id).isEqualTo(target.id());
                assertThat(recordsOf(read)).isEqualTo(records);
                assertThat(read.producerId()).isEqualTo(7);
                assertThat(read.baseSequence()).isEqualTo(11);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void filteringKeepsOffsetsTimestampsAndHeaders(Codec codec) {
        for (int round = 0; round < ROUNDS; round++) {
            List<SimpleRecord> records = randomRecords(true);
            OptionalLong horizon = round % 2 == 0 ? OptionalLong.of(NOW + 86_400_000) : OptionalLong.empty();
            List<SimpleRecord> kept = IntStream.range(0, records.size())
                    .filter(i -> i % 3 == 0)
                    .mapToObj(records::get)
                    .toList();

            MutableRecordBatch read = readByKafka(BatchFilter.retain(
                    RecordBatch.first(byKafka(codec, 30, records)), cursor -> cursor.offset() % 3 == 0, horizon));

            assertThat(recordsOf(read)).isEqualTo(kept);
            assertThat(read)
                    .map(each -> each.offset())
                    .isEqualTo(LongStream.range(0, kept.size())
                            .mapToObj(i -> 30 + 3 * i)
                            .toList());
            assertThat(read.deleteHorizonMs()).isEqualTo(horizon);
            assertThat(read.maxTimestamp())
                    .isEqualTo(kept.stream()
                            .mapToLong(SimpleRecord::timestamp)
                            .max()
                            .orElseThrow());
            assertThat((int) read.compressionType().id).isEqualTo(codec.id());
            assertSamePlace(read, 30, records.size());
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEmptiedBatchStillSpeaksForItsProducer(Codec codec) {
        List<SimpleRecord> records = randomRecords(true);
        RecordBatch original = RecordBatch.first(byKafka(codec, 30, records));

        ByteBuf emptied = BatchFilter.retain(original, cursor -> false, OptionalLong.empty());

        assertThat(emptied.readableBytes()).isEqualTo(RecordBatch.HEADER_BYTES);
        assertThat(TestBatches.values(emptied)).isEmpty();
        MutableRecordBatch read = readByKafka(emptied);
        assertThat(recordsOf(read)).isEmpty();
        assertThat(read.maxTimestamp()).isEqualTo(original.maxTimestamp());
        assertSamePlace(read, 30, records.size());
    }

    @Test
    void aSecondFilteringKeepsTheHorizonAndTheAppendTime() {
        var rules = BatchRules.builder()
                .maxBatchBytes(1000)
                .appendTime(true)
                .maxPastMillis(0)
                .maxFutureMillis(0)
                .maxInflatedBytes(1000)
                .build();
        ByteBuf stamped = BatchValidator.validate(TestBatches.keyed(5, "a=1", "b", "c"), rules, NOW);

        ByteBuf once =
                BatchFilter.retain(RecordBatch.first(stamped), cursor -> cursor.value() == null, OptionalLong.of(99));
        MutableRecordBatch twice = readByKafka(
                BatchFilter.retain(RecordBatch.first(once), cursor -> cursor.offset() == 2, OptionalLong.empty()));

        assertThat(twice.deleteHorizonMs()).hasValue(99);
        assertThat(twice.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
        assertThat(recordsOf(twice)).containsExactly(new SimpleRecord(NOW, new byte[] {'c'}, null));
    }

    private static void assertSamePlace(MutableRecordBatch batch, long baseOffset, int count) {
        assertThat(batch.baseOffset()).isEqualTo(baseOffset);
        assertThat(batch.lastOffset()).isEqualTo(baseOffset + count - 1);
        assertThat(batch.producerId()).isEqualTo(7);
        assertThat(batch.producerEpoch()).isEqualTo((short) 2);
        assertThat(batch.baseSequence()).isEqualTo(11);
        assertThat(batch.partitionLeaderEpoch()).isEqualTo(3);
    }

    private static List<ByteBuffer> visited(RecordCursor cursor) {
        List<ByteBuffer> seen = new ArrayList<>();
        cursor.visit(new KeyAndHeaderVisitor() {
            @Override
            public void key(ByteBuffer bytes, int at, int length) {
                seen.add(length == -1 ? null : bytes.slice(at, length));
            }

            @Override
            public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
                seen.add(bytes.slice(nameAt, nameLength));
                seen.add(valueLength == -1 ? null : bytes.slice(valueAt, valueLength));
            }
        });
        return seen;
    }

    private List<SimpleRecord> randomRecords(boolean withHeaders) {
        return Stream.generate(() -> new SimpleRecord(
                        NOW + random.nextInt(-100_000, 100_000),
                        randomBytes(20),
                        randomBytes(random.nextInt(20) == 0 ? 100_000 : 300),
                        Stream.generate(() -> new RecordHeader("h" + random.nextInt(), randomBytes(10)))
                                .limit(withHeaders ? random.nextInt(3) : 0)
                                .toArray(Header[]::new)))
                .limit(random.nextInt(1, 80))
                .toList();
    }

    private byte @Nullable [] randomBytes(int bound) {
        if (random.nextInt(5) == 0) {
            return null;
        }
        byte[] bytes = new byte[random.nextInt(bound)];
        for (int i = 0; i < bytes.length; i += 3) {
            bytes[i] = (byte) random.nextInt(16);
        }
        return bytes;
    }

    private static BatchRules rules(Optional<Compression> compression) {
        return BatchRules.builder()
                .maxBatchBytes(8 << 20)
                .compression(compression)
                .maxInflatedBytes(8 << 20)
                .build();
    }

    private static ByteBuf byKafka(Codec codec, long baseOffset, List<SimpleRecord> records) {
        var compression = org.apache.kafka.common.compress.Compression.of(CompressionType.forId(codec.id()))
                .build();
        return Unpooled.wrappedBuffer(MemoryRecords.withIdempotentRecords(
                        baseOffset, compression, 7, (short) 2, 11, 3, records.toArray(SimpleRecord[]::new))
                .buffer());
    }

    private static MutableRecordBatch readByKafka(ByteBuf bytes) {
        MutableRecordBatch batch = MemoryRecords.readableRecords(bytes.nioBuffer())
                .batches()
                .iterator()
                .next();
        batch.ensureValid();
        assertThat(batch.sizeInBytes()).isEqualTo(bytes.readableBytes());
        return batch;
    }

    private static List<SimpleRecord> recordsOf(MutableRecordBatch batch) {
        List<SimpleRecord> records = new ArrayList<>();
        batch.forEach(each -> records.add(new SimpleRecord(each)));
        return records;
    }

    private static @Nullable ByteBuf wrap(@Nullable ByteBuffer bytes) {
        return bytes == null ? null : Unpooled.wrappedBuffer(bytes);
    }
}
