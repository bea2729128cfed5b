package io.rookery.log.cleaner;

import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final long CHECK_MILLIS = 300_000;

    @Test
    void aQuietLogExpiresWholeAndKeepsItsOffsetsAndProducers() throws IOException {
        var storage = TestStorage.started(TINY.with(LogConfig.Retention.FOREVER.withMillis(400_000)));
        storage.log().appendAsLeader(TestBatches.idempotent(9, 0, 0, "a"), 0, CLIENT);
        storage.append("b", "c");
        storage.log().setHighWatermark(3);
        storage.simulation.runFor(400_000);
        assertThat(storage.values()).hasSize(3);
        storage.simulation.runFor(230_000);

        assertThat(storage.events).containsExactly("orders-0 starts later");
        assertThat(storage.offsetsOf("log.deleted")).containsExactly(0L, 2L);
        storage.simulation.runFor(60_000);
        assertThat(storage.offsetsOf("deleted")).isEmpty();
        assertThat(storage.offsetsOf("snapshot")).containsExactly(3L);
        storage.losePower();
        storage.start();
        assertThat(List.of(storage.log().startOffset(), storage.log().endOffset()))
                .containsExactly(3L, 3L);
        assertThat(TestStorage.knowsProducer(storage.log(), 9)).isTrue();
    }

    @Test
    void aLogKeepsAtLeastItsBytesAndAllAboveTheHighWatermark() {
        var storage = TestStorage.started(TINY.with(LogConfig.Retention.FOREVER.withBytes(100)));
        storage.append("a", "b", "c", "d", "e", "f", "g");
        Records reading = storage.log().read(0, 2, 1000, true).records();
        storage.log().setHighWatermark(3);
        storage.simulation.runFor(CHECK_MILLIS);
        assertThat(storage.values()).containsExactly("c", "d", "e", "f", "g");

        storage.log().setHighWatermark(7);
        storage.simulation.runFor(CHECK_MILLIS);
        assertThat(storage.values()).containsExactly("e", "f", "g");
        assertThat(TestBatches.values(reading)).containsExactly("a", "b");
    }

    @Test
    void segmentsBelowTheStartOffsetGoAndItsRecordsAreNotFoundByTime() throws IOException {
        var storage = TestStorage.started(TINY);
        Log log = storage.log();
        LongStream.of(1, 2, 90, 4, 7, 5)
                .forEach(timestamp -> log.appendAsLeader(TestBatches.at(timestamp, "a"), 0, CLIENT));
        log.setHighWatermark(6);
        log.raiseStartOffset(3);
        storage.simulation.runFor(CHECK_MILLIS);

        assertThat(storage.offsetsOf("log")).containsExactly(2L, 4L);
        assertThat(log.firstAtOrAfter(0)).hasValue(new TimestampedOffset(4, 3, 0));
        assertThat(log.largestTimestamp()).hasValue(new TimestampedOffset(7, 4, 0));
    }

    @Test
    void aCrashAtAnyStepKeepsTheEndOffset() {
        boolean failed = true;
        for (int operations = 0; failed; operations++) {
            var storage = new TestStorage(operations, TINY.with(LogConfig.Retention.FOREVER.withMillis(1)));
            storage.start();
            storage.append("a", "b", "c", "d", "e");
            storage.log().setHighWatermark(5);
            storage.log().flush();
            storage.failAfter(operations);
            storage.simulation.runFor(100_000);
            failed = storage.manager.isOffline(TestStorage.ORDERS);
            storage.losePower();
            storage.start();

            assertThat(storage.log().endOffset()).isEqualTo(5);
            assertThat(storage.values())
                    .isEqualTo(List.of("a", "b", "c", "d", "e")
                            .subList((int) storage.log().startOffset(), 5));
        }
    }
}
