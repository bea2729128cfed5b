package io.rookery.log.cleaner;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.CleanerConfig;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.StorageConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
    private static final long ROUND_MILLIS = 15_000;
    private static final long NEVER = Long.MAX_VALUE;
    private static final long TOMBSTONE_MILLIS = 100_000;

    private TestStorage storage;

    /** Segments of a few batches, which roll after ten quiet seconds. */
    private static LogConfig config(double ratio, long minLag, long maxLag) {
        return KEEP_ALL.with(SegmentConfig.DEFAULT
                        .withMaxBytes(300)
                        .withMaxAgeMillis(10_000)
                        .withMaxIndexBytes(1 << 20)
                        .withIndexIntervalBytes(100))
                .with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(ratio)
                        .withMinLagMillis(minLag)
                        .withMaxLagMillis(maxLag)
                        .withDeleteRetentionMillis(TOMBSTONE_MILLIS));
    }

    private void start(long seed, long mapBytes, double bytesPerSecond) {
        storage = new TestStorage(seed, config(0, 0, NEVER));
        storage.storageConfig = StorageConfig.DEFAULT
                .with(CleanerConfig.DEFAULT
                        .withBackoffMillis(ROUND_MILLIS)
                        .withDedupeBufferBytes(mapBytes)
                        .withIoBufferBytes(200)
                        .withMaxBytesPerSecond(bytesPerSecond))
                .withMaxOpenFiles(100);
        storage.start();
    }

    private void commit(String... batches) {
        for (String batch : batches) {
            commit(storage.log(), TestBatches.keyed(storage.simulation.wallMillis(), batch.split(" ")));
        }
    }

    private static void commit(Log log, ByteBuf batch) {
        log.setHighWatermark(log.appendAsLeader(batch, 0, CLIENT).lastOffset() + 1);
    }

    private List<String> records() {
        List<String> found = new ArrayList<>();
        for (RecordBatch batch : TestStorage.batches(TestStorage.bytes(storage.log()))) {
            try (RecordCursor records = RecordCursor.open(batch)) {
                while (records.next()) {
                    found.add(records.key().toString(UTF_8)
                            + (records.value() == null
                                    ? ""
                                    : "=" + records.value().toString(UTF_8)));
                }
            }
        }
        return found;
    }

    private static Map<String, String> table(List<String> records) {
        Map<String, String> table = new TreeMap<>();
        records.forEach(
                record -> table.compute(record.split("=")[0], (key, old) -> record.contains("=") ? record : null));
        return table;
    }

    private static ByteBuf produced(long producerId, int sequence, String key, String value) {
        var builder = new BatchBuilder(Compression.of(Codec.LZ4));
        builder.producer(producerId, (short) 0, sequence);
        builder.add(TestBatches.TIMESTAMP, Unpooled.copiedBuffer(key, UTF_8), Unpooled.copiedBuffer(value, UTF_8));
        return builder.build();
    }

    @Test
    void aQuietLogKeepsEachKeysLastValueAndItsSegmentsMerge() throws IOException {
        storage = TestStorage.started(config(0, 0, NEVER));
        commit("a=1 b=1", "c=1", "a=2", "c=2", "c=3", "c=4", "c=5", "c=6", "c=7");
        storage.simulation.runFor(ROUND_MILLIS);
        assertThat(records()).containsExactly("b=1", "a=2", "c=7");
        assertThat(storage.log().firstAtOrAfter(0).orElseThrow().offset()).isEqualTo(1);

        commit("c=8");
        storage.simulation.runFor(ROUND_MILLIS);
        storage.restart();
        assertThat(records()).containsExactly("b=1", "a=2", "c=8");
        assertThat(storage.offsetsOf("log")).containsExactly(0L, 11L);
        assertThat(storage.text(TestStorage.FIRST.resolve("cleaner-offset-checkpoint")))
                .isEqualTo("0\n1\norders 0 11\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTombstoneStaysUntilItsHorizonAndReadersStillReachTheEnd(boolean restart) {
        storage = TestStorage.started(config(0.5, 0, NEVER));
        commit("a=1 b=1", "a");
        storage.simulation.runFor(ROUND_MILLIS);
        if (restart) {
            storage.restart();
        }
        storage.simulation.runFor(TOMBSTONE_MILLIS - 1);
        assertThat(records()).containsExactly("b=1", "a");

        storage.simulation.runFor(ROUND_MILLIS);
        assertThat(records()).containsExactly("b=1");
        assertThat(TestStorage.batches(TestStorage.bytes(storage.log())))
                .extracting(RecordBatch::lastOffset)
                .containsExactly(1L, 2L);
    }

    @Test
    void waitsForTheDirtyRatioUnlessTheMaximumLagHasPassed() {
        storage = TestStorage.started(config(0.5, 0, NEVER));
        commit("a=1", "b=1", "c=1");
        storage.simulation.runFor(ROUND_MILLIS);
        storage.config = config(0.5, 0, 200_000);
        commit("a=2");
        storage.simulation.runFor(200_000);
        assertThat(records()).contains("a=1");

        storage.simulation.runFor(ROUND_MILLIS);
        assertThat(records()).containsExactly("b=1", "c=1", "a=2");
    }

    @Test
    void theMaximumLagRollsAnActiveSegment() {
        storage = TestStorage.started(config(0.5, 0, 20_000).with(SegmentConfig.DEFAULT));
        commit("a=1", "a=2");
        storage.simulation.runFor(2 * ROUND_MILLIS);

        assertThat(records()).containsExactly("a=2");
    }

    @Test
    void youngOrUncommittedRecordsReplaceNothing() {
        storage = TestStorage.started(config(0, 50_000, NEVER));
        commit("a=1", "a=2");
        storage.simulation.runFor(49_000);
        assertThat(records()).containsExactly("a=1", "a=2");

        storage.log().appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), "a=3"), 0, CLIENT);
        storage.simulation.runFor(200_000);
        assertThat(records()).containsExactly("a=2", "a=3");
    }

    @Test
    void aProducersLastBatchStaysEvenEmptied() {
        storage = TestStorage.started(config(0, 0, NEVER));
        commit(storage.log(), produced(9, 0, "a", "1"));
        commit(storage.log(), produced(9, 1, "a", "2"));
        commit("a=3");
        storage.simulation.runFor(ROUND_MILLIS);

        assertThat(records()).containsExactly("a=3");
        assertThat(TestStorage.batches(TestStorage.bytes(storage.log())))
                .extracting(RecordBatch::lastSequence)
                .containsExactly(1, -1);
    }

    @Test
    void aCorruptLogIsSkippedAndOthersAreCleaned() throws IOException {
        storage = TestStorage.started(config(0, 0, NEVER));
        commit("a=1", "a=2");
        Log other = storage.log(new TopicPartition("other", 0));
        commit(other, TestBatches.keyed(1, "a=1", "a=2"));
        storage.flipByte(file(0, "log"), 66);
        byte[] damaged = storage.read(file(0, "log"));
        storage.simulation.runFor(200_000);

        assertThat(TestBatches.values(TestStorage.bytes(other))).containsExactly("2");
        assertThat(storage.read(file(0, "log"))).isEqualTo(damaged);
        assertThat(storage.events).isEmpty();
    }

    @Test
    void aPassRewritesOnlyTheSegmentsThatChangeEvenAfterARestart() throws IOException {
        start(1, 1 << 20, Double.MAX_VALUE);
        IntStream.range(10, 22).forEach(index -> commit("k" + index + "=1"));
        Map<Long, Long> written = segmentTimes();
        storage.simulation.runFor(2 * TOMBSTONE_MILLIS);
        storage.restart();
        storage.simulation.runFor(2 * TOMBSTONE_MILLIS);
        assertThat(storage.manager.cleanerCounts().passes()).isPositive();
        assertThat(segmentTimes()).hasSize(4).containsAllEntriesOf(written);

        commit("k15");
        storage.simulation.runFor(3 * TOMBSTONE_MILLIS);

        assertThat(segmentTimes()).containsEntry(0L, written.get(0L)).doesNotContainEntry(4L, written.get(4L));
        assertThat(records()).hasSize(11).noneMatch(record -> record.startsWith("k15"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"b=1", "a=2"})
    void aLargeUnchangedSegmentIsNotCopiedForASmallOneBeforeIt(String later) throws IOException {
        start(1, 1 << 20, Double.MAX_VALUE);
        commit("a=1");
        storage.simulation.runFor(3 * ROUND_MILLIS);
        commit(later + " large=" + "x".repeat(100));
        long written = segmentTimes().get(1L);

        storage.simulation.runFor(3 * ROUND_MILLIS);
        storage.restart();

        assertThat(storage.text(TestStorage.FIRST.resolve("cleaner-offset-checkpoint")))
                .contains("orders 0 3");
        assertThat(segmentTimes()).containsEntry(1L, written);
        assertThat(records().contains("a=1")).isEqualTo(later.startsWith("b"));
    }

    @Test
    void smallSegmentsAreMergedThoughNothingInThemChanges() throws IOException {
        start(1, 1 << 20, Double.MAX_VALUE);
        for (int key = 10; key < 18; key++) {
            commit("k" + key + "=1");
            storage.simulation.runFor(3 * ROUND_MILLIS);
        }

        assertThat(records()).hasSize(8);
        assertThat(storage.offsetsOf("log")).containsExactly(0L, 4L, 8L);
    }

    private Map<Long, Long> segmentTimes() throws IOException {
        Map<Long, Long> times = new TreeMap<>();
        for (long offset : storage.offsetsOf("log")) {
            times.put(
                    offset,
                    storage.disk
                            .status(TestStorage.file(offset, "log"))
                            .orElseThrow()
                            .modifiedMillis());
        }
        return times;
    }

    @Test
    void theThrottlePacesThePass() {
        start(1, 1 << 20, 100);
        IntStream.range(0, 100).forEach(index -> commit("a=" + index));
        int bytes = TestStorage.bytes(storage.log()).readableBytes();
        storage.simulation.runUntil(() -> records().size() == 1);

        // Each batch is read twice, and the first of the four in a segment once more, to see that the segment changes.
        long expectedMillis = ROUND_MILLIS + (2 * bytes + bytes / 4) * 10L;
        assertThat(storage.simulation.monotonicMillis()).isBetween(expectedMillis - 5000, expectedMillis + 5000);
    }

    @Test
    void aCrashAtAnyStepOfASwapOrOfItsRecoveryLosesNoKeyAndRevivesNone() {
        List<String> written = List.of("a=1", "b=1", "c=1", "d=1", "a=2", "b", "e=1", "c=2", "e=2", "e=3", "e=4", "d");
        boolean failed = true;
        for (int attempt = 0; failed; attempt++) {
            start(attempt, 1 << 20, Double.MAX_VALUE);
            commit(written.toArray(String[]::new));
            storage.log().flush();
            storage.failAfter(attempt / 3);
            storage.simulation.runFor(2 * TOMBSTONE_MILLIS);
            failed = storage.manager.isOffline(TestStorage.ORDERS);
            if (attempt % 3 == 0) {
                storage.kill();
            } else {
                storage.losePower();
            }
            storage.failAfter(10 + storage.simulation.random().nextInt(40));
            catchThrowable(storage::start);
            storage.losePower();
            storage.start();

            assertThat(table(records())).as("attempt %d", attempt).isEqualTo(table(written));
            assertThat(storage.log().endOffset()).isEqualTo(written.size());
            storage.log().setHighWatermark(written.size());
            storage.simulation.runFor(3 * TOMBSTONE_MILLIS);
            assertThat(records()).as("attempt %d", attempt).containsExactly("a=2", "c=2", "e=4");
        }
    }

    @ParameterizedTest
    @MethodSource("io.rookery.log.local.LogPropertyTest#seeds")
    void aSmallMapTruncationsAndRestartsNeverChangeWhatAReaderEndsWith(int seed) throws IOException {
        start(seed, 1024, 2000);
        var random = new Random(seed * 7919L);
        List<String> written = new ArrayList<>();
        for (int step = 0; step < 60; step++) {
            List<String> batch = random.ints(1 + random.nextInt(4), 0, 40)
                    .mapToObj(key -> random.nextInt(4) == 0 ? "k" + key : "k" + key + "=" + written.size())
                    .toList();
            commit(String.join(" ", batch));
            written.addAll(batch);
            long committed = storage.log().endOffset();
            storage.log().appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), "k1=lost"), 0, CLIENT);
            storage.simulation.runFor(random.nextInt(8000));
            if (random.nextInt(20) == 0) {
                storage.killAndStart();
            }
            storage.log().truncateTo(committed);
            storage.log().setHighWatermark(committed);
            assertThat(table(records())).isEqualTo(table(written));
        }
        storage.simulation.runFor(4 * TOMBSTONE_MILLIS);
        assertThat(storage.disk.openFiles()).isZero();

        assertThat(records()).containsExactlyInAnyOrderElementsOf(table(written).values());
        assertThat(storage.offsetsOf("cleaned")).isEmpty();
    }
}
