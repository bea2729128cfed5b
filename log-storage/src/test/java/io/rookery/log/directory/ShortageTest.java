package io.rookery.log.directory;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.SECOND;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static io.rookery.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Space and descriptors run out and come back. The directory stays online throughout. */
class ShortageTest {
    private static final long A_WHILE = 600_000;
    private static final long INTO_THE_RESERVE = MemoryDisk.TOTAL_BYTES - (64 << 20);
    private static final LogConfig COMPACTED = KEEP_ALL.with(SegmentConfig.DEFAULT
                    .withMaxBytes(160)
                    .withMaxAgeMillis(10_000)
                    .withMaxIndexBytes(1 << 20)
                    .withIndexIntervalBytes(100))
            .with(LogConfig.Compaction.DEFAULT
                    .withEnabled(true)
                    .withMinDirtyRatio(0)
                    .withDeleteRetentionMillis(A_WHILE));

    private TestStorage storage = TestStorage.started(TINY);

    @Test
    void aWriteThatFillsTheDiskLeavesNothingBehind() throws IOException {
        storage.append("a");
        byte[] before = storage.read(file(0, "log"));
        storage.disk.runOutOf(DiskShortage.SPACE);

        assertThatThrownBy(() -> storage.append("refused")).hasMessageContaining("Free some space");

        assertThat(storage.read(file(0, "log"))).isEqualTo(before);
        assertThat(storage.values()).containsExactly("a");
        recover();
        storage.append("b");
        assertThat(storage.values()).containsExactly("a", "b");
    }

    @Test
    void withoutDescriptorsARollIsRefusedAndTheErrorNamesTheCure() {
        storage.append("a", "b");
        storage.disk.runOutOf(DiskShortage.DESCRIPTORS);

        assertThatThrownBy(() -> storage.append("c")).hasMessageContaining("Raise ulimit -n");

        recover();
        storage.append("c");
        assertThat(storage.values()).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void syncsAndCheckpointsCatchUp(DiskShortage shortage) throws IOException {
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(3);
        storage.disk.runOutOf(shortage);
        storage.simulation.runFor(A_WHILE);

        recover();

        assertThat(storage.text(FIRST.resolve("recovery-point-offset-checkpoint")))
                .contains("orders 0 2");
        assertThat(storage.text(FIRST.resolve("replication-offset-checkpoint"))).contains("orders 0 3");
    }

    @ParameterizedTest
    @EnumSource
    void aTruncationAndANewLogAreRefusedWhole(DiskShortage shortage) throws IOException {
        var other = new TopicPartition("other", 0);
        storage.append("a", "b", "c");
        storage.disk.runOutOf(shortage);

        assertRefused(KAFKA_STORAGE_ERROR, () -> storage.log().truncateTo(1));
        assertRefused(KAFKA_STORAGE_ERROR, () -> storage.log().restartAt(9));
        assertRefused(KAFKA_STORAGE_ERROR, () -> storage.log(other));

        recover();
        assertThat(storage.values()).containsExactly("a", "b", "c");
        assertThat(storage.disk.list(FIRST)).noneMatch(name -> name.startsWith("other"));
        assertThat(storage.log(other).endOffset()).isZero();
    }

    @Test
    void retentionMakesRoomOnAFullDisk() throws IOException {
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(3);
        storage.simulation.runReady();
        storage.disk.runOutOf(DiskShortage.SPACE);

        storage.log().raiseStartOffset(2);
        storage.simulation.runFor(A_WHILE);

        assertThat(storage.disk.list(file(""))).noneMatch(name -> name.startsWith("0".repeat(20)));
        recover();
    }

    @Test
    void retentionMakesRoomThoughTheLastRollCannotBeSecured() throws IOException {
        storage.append("a", "b", "c", "d");
        storage.simulation.runReady();
        storage.append("e");
        storage.log().setHighWatermark(5);
        storage.disk.runOutOf(DiskShortage.SPACE);

        storage.log().raiseStartOffset(4);
        storage.simulation.runFor(A_WHILE);
        assertThat(storage.offsetsOf("log")).containsExactly(2L, 4L);

        recover();
        assertThat(storage.offsetsOf("log")).containsExactly(4L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDiskThatFillsAtAnyWriteOfATruncationStaysOnline(boolean restarts) {
        for (int writes = 0; writes < 14; writes++) {
            storage = new TestStorage(writes, TINY);
            storage.start();
            storage.append("a");
            storage.log().appendAsLeader(TestBatches.at(storage.simulation.wallMillis(), "b", "c", "d"), 1, CLIENT);
            storage.log().appendAsLeader(TestBatches.at(storage.simulation.wallMillis(), "e"), 2, CLIENT);
            storage.log().setHighWatermark(5);
            Log log = storage.restart();
            Runnable cut = restarts ? () -> log.restartAt(9) : () -> log.truncateTo(3);

            storage.disk.fillAfter(writes);
            catchThrowable(cut::run);
            assertThat(storage.manager.isWhollyOnline())
                    .as("after %d writes", writes)
                    .isTrue();
            storage.disk.failWhen((operation, path) -> false);
            recover();
            cut.run();
            log.appendAsLeader(TestBatches.at(storage.simulation.wallMillis(), "z"), 3, CLIENT);
            log.flush();
            storage.losePower();
            storage.start();

            assertThat(storage.values()).isEqualTo(restarts ? List.of("z") : List.of("a", "z"));
            assertThat(storage.log().epochAt(storage.log().endOffset() - 1)).isEqualTo(3);
        }
    }

    @Test
    void aStartOnAFullDiskServesReadsAndTakesNoRecordBeforeItsCheckpointsAreWritten() throws IOException {
        storage.append("a", "b", "c");
        storage.stop();
        storage.write(FIRST.resolve("recovery-point-offset-checkpoint"), "0\n1\norders 0 99\n");
        storage.disk.runOutOf(DiskShortage.SPACE);

        storage.start();
        assertThat(storage.values()).containsExactly("a", "b", "c");
        storage.disk.runOutOf(null);
        assertThatThrownBy(() -> storage.append("early")).hasMessageContaining("checkpoints");

        recover();
        storage.append("d");
        assertThat(storage.text(FIRST.resolve("recovery-point-offset-checkpoint")))
                .doesNotContain("99");
    }

    @Test
    void aStartThatMustRebuildAnIndexWaitsForRoom() throws IOException {
        storage.append("a", "b", "c");
        storage.stop();
        byte[] index = storage.read(file(0, "timeindex"));
        storage.disk.delete(file(0, "timeindex"));
        storage.disk.runOutOf(DiskShortage.SPACE);
        storage.simulation.newScheduler().after(25_000, () -> storage.disk.runOutOf(null));

        storage.start();

        assertThat(storage.values()).containsExactly("a", "b", "c");
        assertThat(storage.read(file(0, "timeindex"))).isEqualTo(index);
    }

    @Test
    void aStartThatLacksRoomFreesThatOfDeletedLogs() throws IOException {
        storage.append("a", "b", "c");
        var deleted = new TopicPartition("deleted", 0);
        storage.log(deleted);
        storage.manager.delete(deleted);
        storage.stop();
        storage.disk.delete(file(0, "timeindex"));
        storage.disk.runOutOf(DiskShortage.SPACE);
        storage.disk.failWhen((operation, path) -> {
            if (operation == MemoryDisk.Operation.DELETE && path.toString().endsWith("-delete")) {
                storage.disk.runOutOf(null);
            }
            return false;
        });

        storage.start();

        assertThat(storage.values()).containsExactly("a", "b", "c");
    }

    @Test
    void compactionDoesNotMakeADirectoryFull() {
        storage = TestStorage.started(COMPACTED);
        storage.disk.occupy(MemoryDisk.TOTAL_BYTES - (256 << 20) - (1 << 20));
        List.of("a=1", "k=2", "k=3").forEach(this::commit);
        FreeSpaceMonitor space = ((LocalLog) storage.log()).directory().freeSpace();

        assertThatThrownBy(() -> space.takeForCopy(2 << 20)).hasMessageContaining("nearly full");
        assertThat(storage.log().isOnFullDisk()).isFalse();
    }

    @Test
    void compactionLeavesTheReserveAloneAndGoesOnLater() {
        storage = TestStorage.started(COMPACTED);
        List.of("a=1", "k=2", "k=3").forEach(this::commit);
        storage.disk.occupy(INTO_THE_RESERVE);

        storage.simulation.runFor(A_WHILE);
        assertThat(storage.values()).containsExactly("1", "2", "3");
        assertThat(storage.manager.cleanerCounts().uncleanableLogs()).isZero();

        storage.disk.occupy(0);
        recover();
        assertThat(storage.values()).containsExactly("1", "3");
    }

    @Test
    void aMoveEndsAtTheReserveOfItsTarget() throws IOException {
        storage = new TestStorage(1, TINY);
        storage.paths = List.of(FIRST, SECOND);
        storage.start();
        storage.append("a", "b", "c");
        storage.disk.occupy(INTO_THE_RESERVE);

        storage.manager.moves().move(ORDERS, SECOND.toString());
        storage.simulation.runFor(A_WHILE);

        assertThat(storage.disk.list(SECOND)).noneMatch(name -> name.startsWith("orders"));
        assertThat(storage.values()).containsExactly("a", "b", "c");
        assertThat(storage.events).isEmpty();
    }

    @Test
    void shortagesAtAnyMomentLoseNothing() {
        for (int seed = 0; seed < 60; seed++) {
            storage = new TestStorage(seed, seed % 2 == 0 ? COMPACTED : TINY);
            storage.paths = List.of(FIRST, SECOND);
            storage.start();
            storage.log();
            var random = new Random(seed);
            List<String> taken = new ArrayList<>();
            for (int step = 0; step < 80; step++) {
                try {
                    act(random, step, taken);
                } catch (ApiException refusal) {
                    assertThat(refusal.code()).as("seed %d", seed).isEqualTo(KAFKA_STORAGE_ERROR);
                }
            }
            recover();
            storage.log().flush();
            storage.losePower();
            storage.start();
            assertThat(storage.values()).as("seed %d", seed).isEqualTo(taken);
        }
    }

    private void act(Random random, int step, List<String> taken) {
        switch (random.nextInt(10)) {
            case 0 -> storage.disk.runOutOf(random.nextBoolean() ? DiskShortage.SPACE : DiskShortage.DESCRIPTORS);
            case 1, 2 -> storage.disk.runOutOf(null);
            case 3 -> storage.simulation.runFor(random.nextInt(40_000));
            case 4 -> storage.log().flush();
            case 5 -> storage.manager.moves().move(ORDERS, (random.nextBoolean() ? FIRST : SECOND).toString());
            default -> {
                commit(step + "=" + step);
                taken.add(String.valueOf(step));
            }
        }
    }

    private void commit(String record) {
        Log log = storage.log();
        log.appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), record), 0, CLIENT);
        log.setHighWatermark(log.endOffset());
    }

    private void recover() {
        storage.disk.runOutOf(null);
        storage.simulation.runFor(A_WHILE);
        assertThat(storage.events).noneMatch(event -> event.contains("failed"));
    }
}
