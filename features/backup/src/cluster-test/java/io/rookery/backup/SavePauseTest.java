package io.rookery.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Simulation;
import org.junit.jupiter.api.Test;

class SavePauseTest {
    private final Simulation simulation = new Simulation(1);
    private final SavePause pause = new SavePause(simulation);

    @Test
    void itFollowsTheCostOfASaveUpToASecond() {
        pause.onTopicGained();
        pause.onSaved(3);
        assertThat(pause.millis()).isEqualTo(30);

        pause.onSaved(500);
        assertThat(pause.millis()).isEqualTo(1000);
    }

    @Test
    void itGrowsThroughARunOfNewTopicsAndIsShortAgainAfterIt() {
        for (int topic = 0; topic <= 20; topic++) {
            simulation.runFor(100);
            pause.onTopicGained();
        }
        assertThat(pause.millis()).isEqualTo(500);

        simulation.runFor(1000);
        pause.onTopicGained();
        assertThat(pause.millis()).isZero();
    }
}
