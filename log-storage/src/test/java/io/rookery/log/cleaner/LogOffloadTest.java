package io.rookery.log.cleaner;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.LogPrefix;
import io.rookery.log.TestStorage;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Two records fill a segment. The producer writes only the first record, and each pair has an epoch of its own. */
class LogOffloadTest {
    private static final long PRODUCER = 7;
    private static final EpochEnd KEPT = new EpochEnd(1, 4);

    private TestStorage storage = filled(1);
    private Log log = storage.log();

    @Test
    void theLogKeepsItsStartItsEpochsAndItsProducers() throws IOException {
        offload();

        for (Log same : List.<Supplier<Log>>of(() -> log, storage::killAndStart, storage::restart).stream()
                .map(Supplier::get)
                .toList()) {
            assertThat(List.of(same.startOffset(), same.localStartOffset(), same.endOffset()))
                    .containsExactly(0L, 4L, 7L);
            assertThat(same.endOfEpoch(0)).isEqualTo(new EpochEnd(0, 2));
            assertThat(TestStorage.knowsProducer(same, PRODUCER)).isTrue();
        }
        assertThat(storage.offsetsOf("log")).containsExactly(4L, 6L);
        TestStorage.assertRefused(
                ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE, () -> storage.log().read(3, 7, 100, true));
    }

    @Test
    void nothingGoesOnTheWordOfAnotherHistory() {
        new LogOffload(log).dropBelow(4, new EpochEnd(0, 4));
        new LogOffload(log).dropBelow(4, new EpochEnd(3, 9));

        assertThat(log.localStartOffset()).isZero();
    }

    @Test
    void ordinaryRetentionWaitsForTheOffloadedRecords() {
        offload();
        log.configure(TestStorage.TINY.with(LogConfig.Retention.FOREVER.withMillis(1)));
        storage.simulation.runFor(400_000);
        assertThat(log.startOffset()).isZero();

        log.raiseStartOffset(4);
        storage.simulation.runFor(400_000);

        assertThat(storage.killAndStart().startOffset()).isEqualTo(7);
    }

    @Test
    void aCutAmongOffloadedRecordsDoesNotHideTheOthers() {
        offload();

        log.truncateTo(3);

        assertThat(List.of(log.startOffset(), log.endOffset())).containsExactly(0L, 0L);
    }

    @Test
    void aPowerFailureAtAnyStepOfAnOffloadLosesNoOffset() {
        for (int operations = 0; operations < 60; operations++) {
            storage = filled(operations);
            log = storage.log();
            log.flush();

            interrupt(operations, this::offload);

            assertThat(List.of(log.startOffset(), log.endOffset())).containsExactly(0L, 7L);
            assertThat(log.epochAt(1)).isZero();
            assertThat(TestStorage.knowsProducer(log, PRODUCER)).isTrue();
        }
        assertThat(log.localStartOffset())
                .as("the last attempt has got through")
                .isEqualTo(4);
    }

    @Test
    void aLogThatGoesOnAfterAPrefixHasAllOfItOrNone() {
        LogPrefix prefix = log.prefixAt(4);
        for (int operations = 0; operations < 80; operations++) {
            storage = new TestStorage(operations, TestStorage.TINY);
            storage.start();
            log = storage.log();
            log.flush();

            interrupt(operations, () -> log.restartAfter(prefix, 0));

            assertThat(log.startOffset()).isZero();
            assertThat(log.endOffset()).isIn(0L, 4L);
            assertThat(TestStorage.knowsProducer(log, PRODUCER)).isEqualTo(log.endOffset() == 4);
            assertThat(log.latestEpoch()).isEqualTo(log.endOffset() == 4 ? 1 : -1);
        }
        assertThat(log.endOffset()).as("the last attempt has got through").isEqualTo(4);
    }

    private void offload() {
        new LogOffload(log).dropBelow(5, KEPT);
    }

    private void interrupt(int operations, Runnable change) {
        storage.failAfter(operations);
        try {
            change.run();
        } catch (ApiException failure) {
            assertThat(failure.code()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        }
        storage.losePower();
        storage.disk.failWhen((operation, path) -> false);
        storage.start();
        log = storage.log();
    }

    private static TestStorage filled(long seed) {
        var storage = new TestStorage(seed, TestStorage.TINY);
        storage.start();
        for (int offset = 0; offset < 7; offset++) {
            ByteBuf batch =
                    offset == 0 ? TestBatches.idempotent(PRODUCER, 0, 0, "0") : TestBatches.of(String.valueOf(offset));
            storage.log().appendAsFollower(TestStorage.placed(offset, offset / 2, batch));
        }
        storage.log().setHighWatermark(7);
        return storage;
    }
}
