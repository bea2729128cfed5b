package io.rookery.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MinimumIsrTest {
    @Test
    void memberCanBeSparedOnlyAboveTheMinimum() {
        assertThat(MinimumIsr.isMetWithout(3, List.of(1, 2, 3), 2)).isTrue();
        assertThat(MinimumIsr.isMetWithout(3, List.of(1, 3), 2)).isFalse();
        assertThat(MinimumIsr.isMetWithout(3, List.of(3), 1)).isFalse();
    }

    @Test
    void replicaOutsideTheIsrIsMissedOnlyBelowTheMinimum() {
        assertThat(MinimumIsr.isMetWithout(3, List.of(1, 2), 2)).isTrue();
        assertThat(MinimumIsr.isMetWithout(3, List.of(1), 2)).isFalse();
        assertThat(MinimumIsr.isMetWithout(3, List.of(), 1)).isFalse();
    }

    @Test
    void defaultMinimumLetsOneBrokerBeDownWhereThereIsAnother() {
        for (List<Integer> replicas : List.of(List.of(1, 2), List.of(1, 2, 3), List.of(1, 2, 3, 4))) {
            assertThat(MinimumIsr.isMetWithout(1, replicas, MinimumIsr.DEFAULT.forReplicas(replicas.size())))
                    .isTrue();
        }
    }
}
