package io.rookery.log.segment;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Indexes whose size gives nothing away, in a full segment and in the active one. */
class DamagedIndexTest {
    private static final int BATCHES = 20;
    private static final long HOUR = 3_600_000;
    /** Both kinds of entry fit this a whole number of times. */
    private static final int SOME_ENTRIES = 24;

    private final TestStorage storage = TestStorage.started(KEEP_ALL.with(SegmentConfig.DEFAULT
                    .withMaxBytes(700)
                    .withMaxAgeMillis(HOUR)
                    .withMaxIndexBytes(1 << 20)
                    .withIndexIntervalBytes(100))
            .with(LogConfig.Retention.FOREVER.withMillis(HOUR)));

    @ParameterizedTest
    @CsvSource({
        "0, timeindex, zeros",
        "0, timeindex, noise",
        "0, timeindex, shortened",
        "0, index, zeros",
        "0, index, noise",
        "10, timeindex, zeros",
        "10, timeindex, noise",
        "10, index, zeros",
        "10, index, noise"
    })
    void misleadsNeitherSearchesNorRetentionAndIsRebuilt(long segment, String suffix, String damage)
            throws IOException {
        long start = storage.simulation.wallMillis();
        List<String> values = IntStream.range(0, BATCHES)
                .mapToObj(index -> "" + (char) ('a' + index))
                .toList();
        for (int index = 0; index < BATCHES; index++) {
            storage.log().appendAsLeader(TestBatches.at(start + index, values.get(index)), 0, CLIENT);
        }
        storage.log().setHighWatermark(BATCHES);
        storage.stop();
        Path index = file(segment, suffix);
        byte[] intact = storage.read(index);
        storage.write(index, damaged(intact, damage));

        storage.start();
        storage.simulation.runFor(HOUR / 2);

        assertThat(storage.values()).isEqualTo(values);
        for (int offset = 0; offset < BATCHES; offset++) {
            assertThat(storage.log()
                            .firstAtOrAfter(start + offset)
                            .orElseThrow()
                            .offset())
                    .isEqualTo(offset);
        }
        storage.restart();
        storage.stop();
        assertThat(storage.read(index)).isEqualTo(intact);
    }

    private static byte[] damaged(byte[] intact, String damage) {
        byte[] bytes = new byte[intact.length];
        if (damage.equals("noise")) {
            new Random(1).nextBytes(bytes);
        }
        return damage.equals("shortened") ? Arrays.copyOf(intact, SOME_ENTRIES) : bytes;
    }
}
