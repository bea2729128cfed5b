package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StripedCounterTest {
    private static final int LIMIT = 1_000_000;

    private final StripedCounter counter = StripedCounter.forLimit(LIMIT);

    @Test
    void aComparisonIsExactWhereverTheChangesLie() {
        var expected = new AtomicLong();
        SixteenThreads.run(
                thread -> new Random(thread).ints(20_000, -3000, 3100).forEach(change -> {
                    counter.add(change);
                    expected.addAndGet(change);
                }));

        long sum = expected.get();
        assertThat(counter.sum()).isEqualTo(sum);
        assertThat(counter.isAbove(sum) || counter.isBelow(sum)).isFalse();
        for (long distance = 1; distance < 10 * LIMIT; distance *= 2) {
            assertThat(counter.isAbove(sum - distance) && counter.isBelow(sum + distance))
                    .isTrue();
        }
    }

    @Test
    void threadsThatTakeAndThenCompareNeverPassTheLimitTogether() {
        for (int round = 0; round < 20; round++) {
            counter.set(0);
            var granted = new AtomicLong();
            SixteenThreads.run(thread -> new Random(thread).ints(2000, 1, 200).forEach(amount -> {
                counter.add(amount);
                if (counter.isAbove(LIMIT)) {
                    counter.add(-amount);
                } else {
                    granted.addAndGet(amount);
                }
            }));

            assertThat(granted.get()).isEqualTo(counter.sum()).isBetween(LIMIT - 200L * SixteenThreads.COUNT, (long)
                    LIMIT);
        }
    }

    @Test
    void theLargestValuesDoNotOverflow() {
        var unlimited = StripedCounter.forLimit(Long.MAX_VALUE);
        unlimited.add(5);
        counter.set(Long.MAX_VALUE);
        counter.add(-5);

        assertThat(unlimited.isAbove(Long.MAX_VALUE) || counter.isBelow(-5)).isFalse();
        assertThat(unlimited.isAbove(4) && counter.isBelow(Long.MAX_VALUE)).isTrue();
    }
}
