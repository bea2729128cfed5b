package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.LeaderAndEpoch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpiredRunsTest {
    private final ExpiredRuns runs = new ExpiredRuns(LeaderAndEpoch.UNKNOWN, record -> 0);

    @Test
    void runsThatTouchAreJoined() {
        runs.add(10, 20);
        runs.add(30, 40);
        assertThat(Stream.of(9, 10, 19, 20, 35).map(runs::skip)).containsExactly(9L, 20L, 20L, 20L, 40L);

        runs.add(20, 30);

        assertThat(runs.skip(10)).isEqualTo(40);
    }

    @Test
    void theShortestRunMakesRoom() {
        runs.add(0, 1000);
        for (long from = 2000; from < 3000; from += 10) {
            runs.add(from, from + 1);
        }

        assertThat(Stream.of(0, 2000, 2990).map(runs::skip)).containsExactly(1000L, 2000L, 2991L);
    }
}
