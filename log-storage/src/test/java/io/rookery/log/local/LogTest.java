package io.rookery.log.local;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.TestStorage.placed;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static io.rookery.protocol.records.TestBatches.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk.Operation;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogTest {
    private static LogConfig segments(long ageMillis, long jitterMillis, int indexBytes, int intervalBytes) {
        return KEEP_ALL.with(SegmentConfig.DEFAULT
                .withMaxBytes(1 << 20)
                .withMaxAgeMillis(ageMillis)
                .withJitterMillis(jitterMillis)
                .withMaxIndexBytes(indexBytes)
                .withIndexIntervalBytes(intervalBytes));
    }

    @Test
    void anAppendIsOneWriteAndAReadOfTheTailIsFree() {
        var storage = TestStorage.started(segments(1000, 0, 1 << 20, 0));
        Log log = storage.log();
        assertThat(log.isReadyFor(TestBatches.of("a"))).isFalse();
        log.prepareFor(TestBatches.of("a"));

        for (int index = 0; index < 1000; index++) {
            long offset = index;
            assertThat(log.isReadyFor(TestBatches.of("a"))).isTrue();
            assertThat(storage.costOf(() -> log.appendAsLeader(TestBatches.of("a"), 0, CLIENT)))
                    .containsExactly(Operation.WRITE);
            assertThat(log.isRecent(offset / 2)).isTrue();
            assertThat(storage.costOf(() -> log.read(offset / 2, offset + 1, 500, true)
                            .records()
                            .release()))
                    .isEmpty();
        }
    }

    @Test
    void anIdleLogHoldsNoFileAndIsStillRead() {
        var storage = TestStorage.started(KEEP_ALL);
        storage.append("a");
        storage.simulation.runFor(100_000);

        assertThat(storage.disk.openFiles()).isZero();
        assertThat(storage.costOf(() -> storage.simulation.runFor(3_600_000))).isEmpty();
        assertThat(storage.log().isRecent(0)).isFalse();
        assertThat(storage.values()).containsExactly("a");
    }

    @Test
    void aSliceOutlivesItsLog() {
        var storage = TestStorage.started(KEEP_ALL);
        storage.append("a");
        Records slice = storage.log().read(0, 1, 1000, true).records();
        storage.manager.delete(TestStorage.ORDERS);
        storage.simulation.runFor(200_000);

        assertThat(TestBatches.values(slice)).containsExactly("a");
        slice.release();
        storage.simulation.runReady();
        assertThat(storage.disk.openFiles()).isZero();
    }

    @Test
    void rollsBySizeAndRefusesABatchLargerThanASegment() throws IOException {
        var storage = TestStorage.started(TINY);
        storage.append("a", "b", "c", "d", "e");

        assertRefused(ErrorCode.RECORD_LIST_TOO_LARGE, () -> storage.append("x".repeat(200)));
        assertThat(storage.offsetsOf("log")).containsExactly(0L, 2L, 4L);
        assertThat(storage.log().segmentOffsetsBefore(-1, 3)).containsExactly(5L, 4L, 2L);
        assertThat(storage.log().segmentOffsetsBefore(-2, 3)).containsExactly(0L);
        assertThat(storage.log().segmentOffsetsBefore(TIMESTAMP - 1, 3)).isEmpty();
    }

    @Test
    void rollsByAgeEvenAcrossARestart() throws IOException {
        var storage = TestStorage.started(segments(1000, 0, 1 << 20, 4096));
        storage.log().appendAsLeader(TestBatches.at(TIMESTAMP, "a"), 0, CLIENT);
        Log log = storage.restart();
        log.appendAsLeader(TestBatches.at(TIMESTAMP + 1000, "b"), 0, CLIENT);
        log.appendAsLeader(TestBatches.at(TIMESTAMP + 1001, "c"), 0, CLIENT);

        assertThat(storage.offsetsOf("log")).containsExactly(0L, 2L);
    }

    @Test
    void jitterSpreadsTheRollsOfPartitions() {
        var storage = TestStorage.started(segments(1000, 500, 1 << 20, 4096));
        int rolled = 0;
        for (int partition = 0; partition < 100; partition++) {
            Log log = storage.log(new TopicPartition("orders", partition));
            log.appendAsLeader(TestBatches.at(TIMESTAMP, "a"), 0, CLIENT);
            assertThat(log.isReadyFor(TestBatches.at(TIMESTAMP + 500, "b"))).isTrue();
            rolled += log.isReadyFor(TestBatches.at(TIMESTAMP + 750, "b")) ? 0 : 1;
        }
        assertThat(rolled).isBetween(30, 70);
    }

    @Test
    void rollsWhenAnIndexIsFullAndWritesKafkasEntries() throws IOException {
        var storage = TestStorage.started(segments(1000, 0, 36, 0));
        for (int index = 0; index < 4; index++) {
            storage.log().appendAsLeader(TestBatches.at(index + 1, "a"), 3, CLIENT);
        }
        storage.stop();

        assertThat(storage.offsetsOf("log")).containsExactly(0L, 3L);
        assertThat(HexFormat.of().formatHex(storage.read(file(0, "index"))))
                .isEqualTo("00000001" + "00000045" + "00000002" + "0000008a");
        assertThat(HexFormat.of().formatHex(storage.read(file(3, "timeindex"))))
                .isEqualTo("0000000000000004" + "00000000");
        assertThat(storage.text(file("leader-epoch-checkpoint"))).isEqualTo("0\n1\n3 0\n");
        assertThat(storage.text(file("partition.metadata"))).isEqualTo("version: 0\ntopic_id: " + TestStorage.TOPIC_ID);
    }

    @Test
    void aFollowerRollsBeforeARelativeOffsetOverflows() {
        var storage = TestStorage.started(KEEP_ALL);
        long far = 5_000_000_000L;
        storage.log()
                .appendAsFollower(
                        Unpooled.copiedBuffer(placed(0, 0, TestBatches.of("a")), placed(far, 0, TestBatches.of("b"))));

        assertThat(storage.restart().endOffset()).isEqualTo(far + 1);
        assertThat(storage.values()).containsExactly("a", "b");
    }

    @Test
    void aFollowerIgnoresACutBatchAndTakesNothingOfADamagedFetch() {
        var storage = TestStorage.started(KEEP_ALL);
        Log log = storage.log();
        ByteBuf two = Unpooled.copiedBuffer(placed(0, 1, TestBatches.of("a")), placed(1, 2, TestBatches.of("b")));

        assertRefused(
                ErrorCode.CORRUPT_MESSAGE, () -> log.appendAsFollower(two.copy().setByte(two.writerIndex() - 2, '?')));
        assertThat(log.endOffset()).isZero();
        log.appendAsFollower(two.slice(0, two.writerIndex() - 1));
        assertRefused(ErrorCode.CORRUPT_MESSAGE, () -> log.appendAsFollower(two));
        assertThat(storage.values()).containsExactly("a");
    }

    @Test
    void anEmptyFollowerTakesTheBatchThatItsStartOffsetLiesIn() {
        Log log = TestStorage.started(KEEP_ALL).log();
        log.restartAt(11);
        log.appendAsFollower(placed(10, 0, TestBatches.of("a", "b")));

        assertThat(List.of(log.startOffset(), log.endOffset())).containsExactly(10L, 12L);
    }

    @Test
    void aPreallocatedSegmentIsTrimmedAndItsZerosAreNoDamage() throws IOException {
        var storage = TestStorage.started(KEEP_ALL.with(SegmentConfig.DEFAULT
                .withMaxBytes(160)
                .withMaxAgeMillis(1000)
                .withMaxIndexBytes(1000)
                .withPreallocate(true)));
        storage.append("a", "b", "c");
        assertThat(storage.read(file(0, "log"))).hasSize(160);
        storage.killAndStart();
        storage.append("d", "e");
        assertThat(storage.values()).containsExactly("a", "b", "c", "d", "e");
        storage.stop();

        assertThat(storage.read(file(0, "log"))).hasSize(138);
        assertThat(storage.read(file(4, "log"))).hasSize(69);
    }

    @Test
    void flushesByCountWithOneSyncAndByTime() {
        var storage = TestStorage.started(
                KEEP_ALL.with(LogConfig.Flush.NEVER.withMessages(2).withMillis(500)));
        Log log = storage.log();
        storage.append("a");
        assertThat(log.isFlushDue()).isFalse();
        storage.append("b");
        assertThat(log.isFlushDue()).isTrue();
        log.flush();
        storage.append("c", "d");
        assertThat(storage.costOf(log::flush)).containsExactly(Operation.SYNC);
        assertThat(log.isFlushDue()).isFalse();

        storage.append("e");
        assertThat(storage.costOf(() -> storage.simulation.runFor(500))).containsExactly(Operation.SYNC);
    }

    @Test
    void epochsEndByKafkasRules() {
        Log log = TestStorage.started(KEEP_ALL).log();
        assertThat(log.endOfEpoch(0)).isEqualTo(EpochEnd.UNKNOWN);
        log.appendAsLeader(TestBatches.of("a", "b"), 2, CLIENT);
        log.beginEpoch(3);
        log.beginEpoch(5);

        assertThat(log.endOfEpoch(1)).isEqualTo(new EpochEnd(1, 0));
        assertThat(log.endOfEpoch(4)).isEqualTo(new EpochEnd(2, 2));
        assertThat(log.endOfEpoch(5)).isEqualTo(new EpochEnd(5, 2));
        assertThat(log.endOfEpoch(6)).isEqualTo(EpochEnd.UNKNOWN);
        log.truncateTo(2);
        assertThat(log.latestEpoch()).isEqualTo(2);
    }

    @Test
    void theHighWatermarkAndTheStartOffsetStayInsideTheLog() {
        var storage = TestStorage.started(KEEP_ALL);
        storage.append("a", "b", "c");
        Log log = storage.log();
        log.setHighWatermark(2);
        log.raiseStartOffset(9);
        log.setHighWatermark(9);

        assertThat(List.of(log.startOffset(), log.highWatermark())).containsExactly(2L, 3L);
        assertRefused(ErrorCode.OFFSET_OUT_OF_RANGE, () -> log.read(1, 9, 100, true));
        assertRefused(ErrorCode.OFFSET_OUT_OF_RANGE, () -> log.read(4, 9, 100, true));
        log.truncateTo(2);
        assertThat(log.highWatermark()).isEqualTo(2);
    }
}
