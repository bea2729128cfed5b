package io.rookery.log.local;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs that hold record formats 0 and 1. */
class OldMessagesTest {
    private static final long NOW = TestBatches.TIMESTAMP;
    private static final long TOMBSTONE_MILLIS = 1_000_000;
    private static final LogConfig SMALL = KEEP_ALL.with(SegmentConfig.DEFAULT
            .withMaxBytes(400)
            .withMaxAgeMillis(Long.MAX_VALUE)
            .withMaxIndexBytes(1 << 20)
            .withIndexIntervalBytes(50));

    private TestStorage storage = TestStorage.started(SMALL);

    static Stream<Arguments> formats() {
        return Stream.of(Codec.NONE, Codec.GZIP, Codec.SNAPPY, Codec.LZ4)
                .flatMap(codec -> Stream.of(Arguments.of(0, codec), Arguments.of(1, codec)));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void copiesAreKeptByteForByteAndFoundByOffsetAndTime(int magic, Codec codec) {
        ByteBuf sent = pairs(magic, codec, 20);
        storage.log().appendAsFollower(Unpooled.copiedBuffer(sent, sent.slice(0, 20)));

        for (Runnable restart : List.<Runnable>of(() -> {}, storage::killAndStart, storage::restart)) {
            restart.run();
            Log log = storage.log();
            assertThat(TestStorage.bytes(log)).isEqualTo(sent);
            assertThat(List.of(log.endOffset(), (long) log.latestEpoch())).containsExactly(40L, -1L);
            for (int offset = 0; offset < 40; offset++) {
                Records read = log.read(offset, 40, 1, true).records();
                assertThat(TestBatches.values(read)).contains("v" + offset).hasSize(codec == Codec.NONE ? 1 : 2);
                read.release();
            }
            assertThat(log.firstAtOrAfter(NOW + 13))
                    .isEqualTo(magic == 0 ? Optional.empty() : Optional.of(new TimestampedOffset(NOW + 14, 14, -1)));
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aSegmentWithoutIndexesIsRecoveredUpToItsDamageAndTakesNewBatches(int magic, Codec codec) throws IOException {
        ByteBuf torn = TestBatches.old(magic, codec, 10, TestBatches.of("torn"));
        torn.setByte(torn.writerIndex() - 1, ~torn.getByte(torn.writerIndex() - 1));
        storage = new TestStorage(1, SMALL);
        storage.write(file(0, "log"), ByteBufUtil.getBytes(Unpooled.copiedBuffer(pairs(magic, codec, 5), torn)));

        storage.start();
        storage.append("new");

        assertThat(storage.restart().endOffset()).isEqualTo(11);
        assertThat(storage.values()).hasSize(11).startsWith("v0").endsWith("v9", "new");
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aCutInsideAWrapperDropsAllOfIt(int magic, Codec codec) {
        storage.log().appendAsFollower(pairs(magic, codec, 20));

        storage.log().truncateTo(17);

        int end = codec == Codec.NONE ? 17 : 16;
        assertThat(storage.log().endOffset()).isEqualTo(end);
        storage.killAndStart();
        assertThat(storage.values()).hasSize(end);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, true", "1, 0, true", "2, 0, true", "0, 1, false", "1, 1, false", "2, 1, false"})
    void anIndexMayNameABatchsFirstOffsetButNoneBelow(int magic, int tooLowBy, boolean trusted) throws IOException {
        ByteBuf first = TestBatches.old(0, Codec.GZIP, 0, TestBatches.at(-1, "v0", "v1"));
        ByteBuf second = TestStorage.placed(2, 0, TestBatches.at(-1, "v2", "v3"));
        storage.log()
                .appendAsFollower(Unpooled.copiedBuffer(
                        first, magic == 2 ? second : TestBatches.old(magic, Codec.GZIP, 2, second)));
        storage.log().appendAsLeader(TestBatches.of("fills a segment".repeat(20)), 0, CLIENT);
        storage.stop();
        storage.write(file(0, "index"), ByteBufUtil.getBytes(Unpooled.copyInt(2 - tooLowBy, first.readableBytes())));
        storage.start();

        for (int offset = 0; offset < 4; offset++) {
            Records read = storage.log().read(offset, 4, 1, true).records();
            assertThat(TestBatches.values(read)).contains("v" + offset);
            read.release();
        }

        storage.stop();
        assertThat(storage.offsetsOf("timeindex").contains(0L)).isEqualTo(trusted);
    }

    @Test
    void aDamagedCopyIsRefused() {
        ByteBuf damaged = pairs(1, Codec.NONE, 1);
        damaged.setByte(damaged.writerIndex() - 1, '!');

        TestStorage.assertRefused(ErrorCode.CORRUPT_MESSAGE, () -> storage.log().appendAsFollower(damaged));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void compactionConvertsOnlyWhatItChangesAndAgesTombstones(int magic, Codec codec) {
        storage = TestStorage.started(KEEP_ALL.with(SegmentConfig.DEFAULT
                        .withMaxBytes(1000)
                        .withMaxAgeMillis(10_000)
                        .withMaxIndexBytes(1 << 20)
                        .withIndexIntervalBytes(50))
                .with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(0)
                        .withDeleteRetentionMillis(TOMBSTONE_MILLIS)));
        ByteBuf untouched = TestBatches.old(magic, codec, 0, TestBatches.keyed(NOW, "a=1", "b=1"));
        storage.log()
                .appendAsFollower(Unpooled.copiedBuffer(
                        untouched,
                        TestBatches.old(magic, codec, 2, TestBatches.keyed(NOW, "c=lost", "d=2", "e=lost")),
                        TestBatches.old(magic, codec, 5, TestBatches.keyed(NOW, "c=3", "e"))));
        storage.log().setHighWatermark(7);

        storage.simulation.runFor(TOMBSTONE_MILLIS / 2);
        assertThat(storage.values()).containsExactly("1", "1", "2", "3", null);
        storage.simulation.runFor(2 * TOMBSTONE_MILLIS);

        ByteBuf left = TestStorage.bytes(storage.restart());
        assertThat(TestBatches.values(left)).containsExactly("1", "1", "2", "3");
        assertThat(left.slice(0, untouched.readableBytes())).isEqualTo(untouched);
        assertThat(TestStorage.batches(left))
                .anyMatch(batch -> !batch.isOld())
                .allMatch(batch -> batch.isOld() || batch.leaderEpoch() == 0);
        assertThat(storage.log().endOffset()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theyExpireByTheirTimestampsOrElseByTheirFiles(int magic) {
        storage = TestStorage.started(SMALL.with(LogConfig.Retention.FOREVER.withMillis(1_000_000)));
        storage.log().appendAsFollower(pairs(magic, Codec.GZIP, 20));
        storage.log().setHighWatermark(40);

        storage.simulation.runFor(900_000);
        assertThat(storage.values()).hasSize(40);
        storage.simulation.runFor(500_000);
        assertThat(storage.log().startOffset()).isEqualTo(40);
    }

    /** Each record's value names its offset, and each pair's timestamp is that of its first offset. */
    private static ByteBuf pairs(int magic, Codec codec, int count) {
        ByteBuf all = Unpooled.buffer();
        for (int offset = 0; offset < 2 * count; offset += 2) {
            all.writeBytes(TestBatches.old(
                    magic, codec, offset, TestBatches.at(NOW + offset, "v" + offset, "v" + (offset + 1))));
        }
        return all;
    }
}
