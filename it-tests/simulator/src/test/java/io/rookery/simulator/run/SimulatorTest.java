package io.rookery.simulator.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Drookery.seeds=17} replays one seed and prints its log; {@code -Drookery.seeds=1000-1999} runs a range. */
class SimulatorTest {
    private static final String SEEDS = System.getProperty("rookery.seeds", "0-499");

    static LongStream seeds() {
        String[] ends = SEEDS.split("-", 2);
        boolean onlyRouted = Boolean.getBoolean("rookery.seeds.routed");
        return LongStream.rangeClosed(Long.parseLong(ends[0].strip()), Long.parseLong(ends[ends.length - 1].strip()))
                .filter(seed -> !onlyRouted || RunContext.hasRoutes(seed));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void promisesHoldThroughFaults(long seed) {
        Run.play(seed, !SEEDS.contains("-"));
    }

    @Test
    void seedReplaysToTheByte() {
        List<Long> first = fingerprints();

        assertThat(fingerprints()).isEqualTo(first).doesNotHaveDuplicates();
    }

    private static List<Long> fingerprints() {
        return seeds().limit(5).mapToObj(seed -> Run.play(seed, false)).toList();
    }
}
