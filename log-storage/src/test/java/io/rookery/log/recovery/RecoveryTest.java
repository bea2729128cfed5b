package io.rookery.log.recovery;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.buffer.ByteBufUtil;
import io.rookery.log.Log;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk.Operation;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    private final TestStorage storage = TestStorage.started(TINY);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStartDoesNotScanBelowTheRecoveryPoint(boolean clean) {
        storage.config = KEEP_ALL;
        IntStream.range(0, 1000).forEach(index -> storage.append("x".repeat(10_000)));
        storage.restart();
        storage.append("tail");
        if (clean) {
            storage.stop();
        } else {
            storage.kill();
        }

        assertThat(storage.costOf(storage::start))
                .filteredOn(Operation.READ::equals)
                .hasSizeLessThan(35);
        assertThat(storage.log().endOffset()).isEqualTo(1001);
    }

    @Test
    void rolledSegmentsAreFlushedInTheBackgroundAndMoveTheRecoveryPoint() throws IOException {
        assertThat(storage.costOf(() -> storage.append("a", "b", "c"))).doesNotContain(Operation.SYNC);
        storage.simulation.runFor(60_000);

        assertThat(storage.text(FIRST.resolve("recovery-point-offset-checkpoint")))
                .isEqualTo("0\n1\norders 0 2\n");
        assertThat(storage.offsetsOf("snapshot")).containsExactly(2L);
    }

    @ParameterizedTest
    @CsvSource({"63, false", "65, true"})
    void aRecoveryPointThatHasMovedFarIsStoredAheadOfItsTime(int mebibytes, boolean stored) throws IOException {
        String value = "x".repeat(1 << 19);
        int rolled = 2 * mebibytes;
        storage.config = KEEP_ALL.with(SegmentConfig.DEFAULT.withMaxBytes(1 << 20));
        IntStream.rangeClosed(0, rolled).forEach(index -> storage.append(value));
        storage.simulation.runFor(2000);

        assertThat(storage.text(FIRST.resolve("recovery-point-offset-checkpoint")))
                .isEqualTo(stored ? "0\n1\norders 0 " + rolled + "\n" : "0\n0\n");
    }

    @Test
    void aCutThatWasAnnouncedStillLowersTheStoredRecoveryPointFirst() throws IOException {
        storage.config = KEEP_ALL;
        storage.append("a", "b", "c");
        Log log = storage.restart();

        assertThat(storage.costOf(() -> log.expectCut(2))).isEmpty();
        log.truncateTo(2);

        assertThat(storage.text(FIRST.resolve("recovery-point-offset-checkpoint")))
                .isEqualTo("0\n1\norders 0 1\n");
    }

    @Test
    void anAnnouncementAloneLosesNothing() {
        storage.append("a", "b", "c", "d", "e");
        storage.restart().expectRestart();
        storage.simulation.runFor(60_000);

        storage.losePower();
        storage.start();

        assertThat(storage.values()).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void theFirstBadBatchEndsTheLog() throws IOException {
        storage.append("a", "b", "c", "d", "e");
        storage.kill();
        storage.flipByte(file(2, "log"), 135);
        storage.start();

        assertThat(storage.values()).containsExactly("a", "b", "c");
        assertThat(storage.offsetsOf("log")).containsExactly(0L, 2L);
    }

    @Test
    void aSegmentThatLostWholeBatchesEndsTheLog() throws IOException {
        storage.append("a", "b", "c");
        storage.kill();
        storage.write(file(0, "log"), Arrays.copyOf(storage.read(file(0, "log")), 69));
        storage.start();

        assertThat(storage.values()).containsExactly("a");
    }

    @Test
    void missingIndexesAndDamagedCheckpointsAreRebuilt() throws IOException {
        storage.append("a", "b", "c");
        storage.stop();
        byte[] timeIndex = storage.read(file(0, "timeindex"));
        storage.disk.delete(file(0, "timeindex"));
        storage.write(file("leader-epoch-checkpoint"), "0\n2\n0 0\n");
        storage.write(FIRST.resolve("replication-offset-checkpoint"), "junk");
        storage.start();

        assertThat(storage.read(file(0, "timeindex"))).isEqualTo(timeIndex);
        assertThat(storage.log().epochAt(0)).isZero();
        assertThat(storage.values()).containsExactly("a", "b", "c");
    }

    @Test
    void theZerosOfKafkasPreallocatedIndexesAreCut() throws IOException {
        storage.config = KEEP_ALL;
        IntStream.range(0, 20)
                .forEach(index -> storage.log().appendAsLeader(TestBatches.at(index, "x".repeat(3000)), 0, CLIENT));
        storage.restart();
        storage.kill();
        byte[] index = storage.read(file(0, "index"));
        byte[] timeIndex = storage.read(file(0, "timeindex"));
        storage.write(file(0, "index"), Arrays.copyOf(index, 80_000));
        storage.write(file(0, "timeindex"), Arrays.copyOf(timeIndex, 120_000));
        storage.start();
        storage.stop();

        assertThat(storage.read(file(0, "index"))).isEqualTo(index);
        assertThat(storage.read(file(0, "timeindex"))).isEqualTo(timeIndex);
    }

    @Test
    void aWholeSwapIsFinishedAndOtherLeftoversGo() throws IOException {
        storage.append("a", "b", "c", "d", "e", "f", "g");
        storage.stop();
        storage.write(file(0, "log.swap"), ByteBufUtil.getBytes(TestStorage.placed(3, 0, TestBatches.of("D"))));
        storage.write(file(4, "index.cleaned"), "");
        storage.write(file(4, "log.swap"), ByteBufUtil.getBytes(TestStorage.placed(5, 0, TestBatches.of("F"))));
        storage.write(file(9, "log.deleted"), "");
        storage.write(file(9, "index"), "");
        storage.start();

        assertThat(storage.values()).containsExactly("D", "e", "f", "g");
        assertThat(storage.offsetsOf("index")).containsExactly(0L, 4L, 6L);
        assertThat(storage.disk.list(file(""))).noneMatch(name -> name.matches(".*(swap|cleaned|deleted)"));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 2, 50})
    void aCrashAtAnyStepOfARestartLeavesAPrefixOfTheOldLogOrTheNewOne(long offset) {
        List<String> old = List.of("a", "b", "c", "d", "e");
        boolean failed = true;
        for (int operations = 0; failed; operations++) {
            var crashing = new TestStorage(operations, TINY);
            crashing.start();
            crashing.append(old.toArray(String[]::new));
            Log log = crashing.restart();
            crashing.failAfter(operations);
            failed = catchThrowable(() -> log.restartAt(offset)) != null;
            crashing.losePower();
            crashing.start();

            List<String> found = crashing.values();
            assertThat(found).isEqualTo(old.subList(0, failed ? found.size() : 0));
            assertThat(crashing.log().startOffset()).isIn(failed ? 0 : offset, offset);
            assertThat(crashing.log().endOffset()).isEqualTo(crashing.log().startOffset() + found.size());
        }
    }
}
