package io.rookery.benchmarks.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimingTest {
    @Test
    void theMedianOfAnEvenNumberLiesBetweenTheMiddleTwo() {
        assertThat(Timing.median(List.of(9.0, 1.0, 2.0))).isEqualTo(2);
        assertThat(Timing.median(List.of(9.0, 1.0, 2.0, 4.0))).isEqualTo(3);
    }

    @Test
    void eachFigureHasTheMedianOfTheRoundsThatGaveIt() throws Exception {
        Iterator<Map<String, Double>> rounds = List.of(
                        Map.of("each", 5.0, "once", 30.0), Map.of("each", 1.0), Map.of("each", 2.0))
                .iterator();

        assertThat(Timing.medians(3, rounds::next)).isEqualTo(Map.of("each", 2.0, "once", 30.0));
    }

    @Test
    void aPercentileHasThatShareBelowIt() {
        double[] sorted = IntStream.range(0, 200).asDoubleStream().toArray();

        assertThat(Timing.percentile(sorted, 50)).isEqualTo(100);
        assertThat(Timing.percentile(sorted, 99)).isEqualTo(198);
    }
}
