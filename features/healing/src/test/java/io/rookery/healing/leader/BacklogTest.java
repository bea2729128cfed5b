package io.rookery.healing.leader;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final Backlog backlog = new Backlog();

    @Test
    void workThatHangsStandsStillAndThenStalls() {
        List<String> seen = new ArrayList<>();
        for (int tick = 0; tick < 5; tick++) {
            backlog.sample(1, 0);
            seen.add(backlog.isStalled() ? "stalled" : backlog.isStandingStill() ? "still" : "waits");
        }

        assertThat(seen).containsExactly("waits", "waits", "still", "still", "stalled");
        backlog.sample(1, 1);
        assertThat(backlog.isStalled()).isFalse();
    }

    @Test
    void steadyWorkThatIsAlwaysALittleBehindNeverStalls() {
        for (int tick = 0; tick < 100; tick++) {
            backlog.sample(tick + 3, tick);
            assertThat(backlog.isStalled() || backlog.isStandingStill()).isFalse();
        }
    }

    @Test
    void oneSlowOperationAfterAnotherIsOneStallUntilOneIsQuick() {
        for (int tick = 0; tick < 18; tick++) {
            backlog.sample(tick / 6 + 1, tick / 6);
            assertThat(backlog.isStalled()).isEqualTo(tick >= Backlog.STALL_TICKS);
        }

        backlog.sample(4, 3);
        backlog.sample(5, 4);
        assertThat(backlog.isStalled()).isFalse();
    }
}
