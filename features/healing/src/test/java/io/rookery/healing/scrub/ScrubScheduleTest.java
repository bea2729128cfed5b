package io.rookery.healing.scrub;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScrubScheduleTest {
    private static final long WEEK = 604_800_000;
    private static final long TICK = ScrubSchedule.tickMillis(WEEK);
    private static final long SEGMENT = 1L << 30;

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 1000, 20_000})
    void eachDayChecksASeventh(int segments) {
        var schedule = new ScrubSchedule(WEEK, 0, 0);
        int checked = 0;
        for (long now = TICK; now <= WEEK; now += TICK) {
            checked += runTick(schedule, segments, now);
            assertThat((double) checked)
                    .isBetween((double) segments * now / WEEK - 1, (double) segments * now / WEEK + 1.01);
        }
    }

    @Test
    void aLongOutageIsNotMadeUpForInABurst() {
        assertThat(runTick(new ScrubSchedule(WEEK, 0, 0), 20_000, WEEK)).isEqualTo(20);
    }

    @Test
    void aRestartNeitherForgivesNorRepeatsTheWait() {
        assertThat(runTick(new ScrubSchedule(WEEK, SEGMENT, 0), 7, WEEK / 7 - TICK))
                .isZero();
        assertThat(runTick(new ScrubSchedule(WEEK, SEGMENT, 0), 7, WEEK / 7 + TICK))
                .isOne();
    }

    private static int runTick(ScrubSchedule schedule, int segments, long now) {
        schedule.onTick(segments * SEGMENT, now);
        int checked = 0;
        for (; schedule.isDue(); checked++) {
            schedule.spend(SEGMENT);
        }
        return checked;
    }
}
