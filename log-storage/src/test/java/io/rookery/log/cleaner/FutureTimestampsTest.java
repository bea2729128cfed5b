package io.rookery.log.cleaner;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A producer whose clock is far ahead holds nothing back, and has nothing deleted early. */
class FutureTimestampsTest {
    private static final long MINUTE = 60_000;
    private static final long HOUR = 60 * MINUTE;
    private static final long TEN_YEARS = 10 * 365 * 24 * HOUR;
    private static final LogConfig.Retention THREE_HOURS = LogConfig.Retention.FOREVER.withMillis(3 * HOUR);

    private TestStorage storage;

    @Test
    void aRecordDatedYearsAheadIsKeptForTheRetentionAfterItsWriteAlsoAcrossARestart() {
        storage = TestStorage.started(TINY.with(THREE_HOURS));
        append(TEN_YEARS, "ahead");
        append(0, "a");
        storage.simulation.runFor(2 * HOUR);
        append(0, "b");
        storage.stop();
        storage.start();

        storage.simulation.runFor(HOUR - MINUTE);
        assertThat(storage.values()).containsExactly("ahead", "a", "b");
        storage.simulation.runFor(10 * MINUTE);
        assertThat(storage.values()).containsExactly("b");
    }

    @Test
    void aTimestampThatHasComeTrueCounts() {
        storage = TestStorage.started(TINY.with(THREE_HOURS));
        append(2 * HOUR, "soon");

        storage.simulation.runFor(5 * HOUR - MINUTE);
        assertThat(storage.values()).containsExactly("soon");
        storage.simulation.runFor(10 * MINUTE);
        assertThat(storage.values()).isEmpty();
    }

    @Test
    void timestampsCountAsFarAheadAsTheTopicExpectsThem() {
        storage = TestStorage.started(TINY.with(THREE_HOURS).withExpectedAheadMillis(10 * HOUR));
        append(10 * HOUR, "planned");

        storage.simulation.runFor(13 * HOUR - MINUTE);
        assertThat(storage.values()).containsExactly("planned");
        storage.simulation.runFor(10 * MINUTE);
        assertThat(storage.values()).isEmpty();
    }

    @Test
    void aWrongFileTimeDoesNotExpireTheSegmentsOtherRecords() throws IOException {
        storage = TestStorage.started(KEEP_ALL.with(THREE_HOURS));
        append(TEN_YEARS, "ahead");
        append(0, "a");
        storage.disk.setModifiedMillis(TestStorage.file(0, "log"), 0);

        storage.simulation.runFor(3 * HOUR - 20 * MINUTE);
        assertThat(storage.costOf(() -> storage.simulation.runFor(10 * MINUTE)))
                .as("the work of further checks")
                .doesNotContain(MemoryDisk.Operation.READ);
        assertThat(storage.values()).containsExactly("ahead", "a");
        storage.simulation.runFor(20 * MINUTE);
        assertThat(storage.values()).isEmpty();
    }

    @Test
    void aSegmentThatBeginsInTheFutureIsRolledByTheBrokersClock() {
        var hourly = SegmentConfig.DEFAULT.withMaxAgeMillis(HOUR);
        storage = TestStorage.started(KEEP_ALL.with(hourly).with(THREE_HOURS));
        append(TEN_YEARS, "ahead");

        for (int round = 0; round < 10; round++) {
            storage.simulation.runFor(30 * MINUTE);
            append(0, "steady");
        }

        assertThat(storage.values()).doesNotContain("ahead").hasSizeGreaterThanOrEqualTo(7);
    }

    @Test
    void bothCompactionLagsCountFromTheWrite() {
        storage = TestStorage.started(KEEP_ALL.with(LogConfig.Compaction.DEFAULT
                .withEnabled(true)
                .withMinDirtyRatio(2)
                .withMinLagMillis(HOUR)
                .withMaxLagMillis(2 * HOUR)
                .withDeleteRetentionMillis(HOUR)));
        append(TEN_YEARS, "key=old");
        append(0, "key=new");

        storage.simulation.runFor(HOUR - MINUTE);
        assertThat(storage.values()).hasSize(2);
        storage.simulation.runFor(HOUR + 20 * MINUTE);
        assertThat(storage.values()).containsExactly("new");
    }

    @Test
    void compactionDoesNotMakeARecordFromTheFutureYoungAgain() {
        storage = TestStorage.started(KEEP_ALL.with(THREE_HOURS)
                .with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMaxLagMillis(2 * HOUR)
                        .withDeleteRetentionMillis(HOUR)));
        append(TEN_YEARS, "key=old");
        append(TEN_YEARS, "key=new");

        storage.simulation.runFor(3 * HOUR - MINUTE);
        assertThat(storage.values()).containsExactly("new");
        storage.simulation.runFor(10 * MINUTE);
        assertThat(storage.values()).isEmpty();
    }

    @Test
    void aProducerExpiresADayAfterItsLastWrite() {
        storage = TestStorage.started(KEEP_ALL);
        appendAsProducer(0);
        storage.simulation.runFor(2 * HOUR);
        appendAsProducer(1);

        storage.simulation.runFor(24 * HOUR - MINUTE);
        assertThat(TestStorage.knowsProducer(storage.log(), 9)).isTrue();
        storage.simulation.runFor(30 * MINUTE);
        assertThat(TestStorage.knowsProducer(storage.log(), 9)).isFalse();
    }

    private void append(long aheadMillis, String value) {
        long timestamp = storage.simulation.wallMillis() + aheadMillis;
        ByteBuf batch = value.contains("=") ? TestBatches.keyed(timestamp, value) : TestBatches.at(timestamp, value);
        storage.log().appendAsLeader(batch, 0, CLIENT);
        storage.log().setHighWatermark(storage.log().endOffset());
    }

    private void appendAsProducer(int sequence) {
        var batch = new BatchBuilder(Compression.of(Codec.NONE));
        batch.producer(9, (short) 0, sequence);
        batch.add(storage.simulation.wallMillis() + TEN_YEARS, null, Unpooled.EMPTY_BUFFER);
        storage.log().appendAsLeader(batch.build(), 0, CLIENT);
    }
}
