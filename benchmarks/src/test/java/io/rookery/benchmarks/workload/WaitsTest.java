package io.rookery.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WaitsTest {
    private static final long SECOND = 1_000_000_000;

    private final Waits waits = new Waits();

    @Test
    void theWarmUpDoesNotCount() {
        waits.end(waits.begin(0), 5 * SECOND);
        long underWay = waits.begin(5 * SECOND);
        waits.countFrom(6 * SECOND);
        waits.end(underWay, 7 * SECOND);

        assertThat(waits.longestSeconds()).isEqualTo(2);
    }

    @Test
    void otherPartitionsAnswersDoNotEndTheWaitForAFrozenLeader() {
        long toFrozenLeader = waits.begin(10);
        waits.end(waits.begin(30), 31);
        assertThat(waits.isPast(20)).isFalse();

        waits.end(toFrozenLeader, 40);
        assertThat(waits.isPast(20)).isTrue();
    }

    @Test
    void aClientThatHasNotWrittenSinceProvesNothing() {
        waits.end(waits.begin(10), 25);

        assertThat(waits.isPast(20)).isFalse();
    }
}
