package io.rookery.routing.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Simulation;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaClocksTest {
    private static final List<Integer> REPLICAS = List.of(1, 2, 3);

    private final Simulation time = new Simulation(1);
    private final ReplicaClocks clocks = new ReplicaClocks(1, time);

    @ParameterizedTest
    @CsvSource({
        "0, 0, 1",
        "5000, 9000, 0",
        "-5000, 9000, 5001",
        "-3600000, 0, 60001",
        "-3600000, -3600000, 3600001",
    })
    void theSlowestClockCountsUnlessItIsFarBehindTheMajority(long secondAhead, long thirdAhead, long waitMillis) {
        hear(2, secondAhead, 0);
        hear(3, thirdAhead, 0);
        time.runFor(500);

        assertThat(waitMillis()).isEqualTo(waitMillis);
    }

    @Test
    void aSlowAnswerDelaysNothingButAClockThatIsSetBackDoes() {
        hear(2, 0, 0);
        hear(3, 0, 0);

        hear(2, 0, 2000);
        assertThat(waitMillis()).isEqualTo(1);

        hear(2, -700, 0);
        assertThat(waitMillis()).isEqualTo(701);
    }

    @Test
    void aReplicaThatHasNeverAnsweredIsAwaitedForASecond() {
        clocks.onNoAnswer(2);
        assertThat(clocks.now(REPLICAS)).isZero();

        time.runFor(1000);

        assertThat(waitMillis()).isZero();
    }

    private void hear(int broker, long aheadMillis, long travelMillis) {
        long askedAt = time.monotonicMillis();
        long wallMillis = time.wallMillis() + aheadMillis;
        time.runFor(travelMillis);
        clocks.onAnswer(broker, wallMillis, askedAt);
    }

    private long waitMillis() {
        return time.wallMillis() - clocks.now(REPLICAS);
    }
}
