package io.rookery.log.producer;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.SECOND;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.TestBatches;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Interleaves transactions with truncations, crashes and moves, and compares a reader with a list of what was written. */
class TransactionPropertyTest {
    private static final int STEPS = 120;
    private static final int PRODUCERS = 3;
    private static final String COMMIT = "commit";
    private static final String ABORT = "abort";
    private static final LogConfig SMALL = KEEP_ALL.with(SegmentConfig.DEFAULT
            .withMaxBytes(500)
            .withMaxAgeMillis(10_000)
            .withMaxIndexBytes(1 << 20)
            .withIndexIntervalBytes(100));

    /** What one offset holds. */
    private record Entry(int producer, String text) {
        boolean isMarker() {
            return text.equals(COMMIT) || text.equals(ABORT);
        }
    }

    private final List<Entry> written = new ArrayList<>();
    private TestStorage storage;
    private Random random;
    private int replicated;

    @ParameterizedTest
    @MethodSource("io.rookery.log.local.LogPropertyTest#seeds")
    void aReaderFromAnyOffsetGetsExactlyWhatWasCommitted(int seed) {
        start(seed, SMALL);
        for (int step = 0; step < STEPS; step++) {
            step();
            int from = random.nextInt(written.size() + 1);
            assertThat(read(from)).as("step %d, from %d", step, from).isEqualTo(committedFrom(from));
        }
    }

    @ParameterizedTest
    @MethodSource("io.rookery.log.local.LogPropertyTest#seeds")
    void compactionNeverChangesWhatAReaderEndsWith(int seed) {
        start(
                seed,
                SMALL.with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(0)
                        .withDeleteRetentionMillis(20_000)));
        for (int step = 0; step < STEPS; step++) {
            step();
            assertThat(table(read(0))).as("step %d", step).isEqualTo(table(committedFrom(0)));
        }
        IntStream.range(0, PRODUCERS).forEach(this::end);
        storage.log().setHighWatermark(written.size());
        storage.simulation.runFor(120_000);

        assertThat(read(0))
                .containsExactlyInAnyOrderElementsOf(table(committedFrom(0)).values());
    }

    private void start(int seed, LogConfig config) {
        random = new Random(seed * 7919L);
        storage = new TestStorage(seed, config);
        storage.paths = List.of(FIRST, SECOND);
        storage.start();
    }

    private void step() {
        switch (random.nextInt(24)) {
            case 0 -> storage.restart();
            case 1 -> storage.killAndStart();
            case 2 -> {
                storage.log().flush();
                storage.losePower();
                storage.start();
            }
            case 3 -> storage.manager.moves().move(ORDERS, (random.nextBoolean() ? FIRST : SECOND).toString());
            case 4, 5 -> {
                written.subList(anyUnreplicatedOffset(), written.size()).clear();
                storage.log().truncateTo(written.size());
            }
            case 6, 7, 8 -> storage.simulation.runFor(random.nextInt(20_000));
            case 9, 10, 11, 12 -> replicated = anyUnreplicatedOffset();
            case 13, 14, 15, 16, 17 -> end(random.nextInt(PRODUCERS));
            default -> write(random.nextInt(PRODUCERS));
        }
        storage.log().setHighWatermark(replicated);
        assertThat(storage.log().lastStableOffset()).isEqualTo(stableGiven(replicated));
    }

    private int anyUnreplicatedOffset() {
        return random.nextInt(replicated, written.size() + 1);
    }

    private void write(int producer) {
        String text = "k" + random.nextInt(6) + (random.nextInt(5) == 0 ? "" : "=" + written.size());
        long sequence = written.stream()
                .filter(entry -> entry.producer() == producer && !entry.isMarker())
                .count();
        storage.log().appendAsLeader(TestBatches.transactional(producer, 0, (int) sequence, text), 0, CLIENT);
        written.add(new Entry(producer, text));
    }

    private void end(int producer) {
        var marker = new Marker(producer, (short) 0, 0, random.nextBoolean());
        storage.log()
                .appendAsLeader(marker.toBatch(storage.simulation.wallMillis()), 0, ProducerRequirements.marker(false));
        written.add(new Entry(producer, marker.commits() ? COMMIT : ABORT));
    }

    private List<String> read(int from) {
        return CommittedReader.read(storage.log(), from, random.nextInt(600));
    }

    /** The last stable offset, if only the markers below an offset count. */
    private long stableGiven(int markersBelow) {
        return IntStream.range(0, replicated)
                .filter(offset -> markerOf(offset) >= markersBelow)
                .findFirst()
                .orElse(replicated);
    }

    private int markerOf(int offset) {
        return IntStream.range(offset, written.size())
                .filter(later -> written.get(later).isMarker()
                        && written.get(later).producer() == written.get(offset).producer())
                .findFirst()
                .orElse(Integer.MAX_VALUE);
    }

    private List<String> committedFrom(int from) {
        return IntStream.range(from, (int) storage.log().lastStableOffset())
                .filter(offset -> !written.get(offset).isMarker()
                        && written.get(markerOf(offset)).text().equals(COMMIT))
                .mapToObj(offset -> written.get(offset).text())
                .toList();
    }

    private static Map<String, String> table(List<String> records) {
        Map<String, String> table = new TreeMap<>();
        records.forEach(
                record -> table.compute(record.split("=")[0], (key, old) -> record.contains("=") ? record : null));
        return table;
    }
}
