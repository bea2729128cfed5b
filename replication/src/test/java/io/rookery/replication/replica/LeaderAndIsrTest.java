package io.rookery.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeaderAndIsrTest {
    @Test
    void onlyTheOneReplicaThatAReassignmentKeepsWillBeAlone() {
        assertThat(removing(List.of(1, 2, 3), List.of(1, 2)).isReassigningToOnly(3))
                .isTrue();
        assertThat(removing(List.of(1, 2, 3), List.of(1, 2)).isReassigningToOnly(1))
                .isFalse();
        assertThat(removing(List.of(1, 2, 3), List.of(1)).isReassigningToOnly(3))
                .isFalse();
        assertThat(removing(List.of(3), List.of()).isReassigningToOnly(3)).isFalse();
    }

    private static LeaderAndIsr removing(List<Integer> replicas, List<Integer> removing) {
        return new LeaderAndIsr(
                new TopicPartition("orders", 0),
                Uuid.ZERO,
                new LeaderAndEpoch(replicas.get(0), 0),
                0,
                replicas,
                List.of(),
                removing,
                replicas,
                1);
    }
}
