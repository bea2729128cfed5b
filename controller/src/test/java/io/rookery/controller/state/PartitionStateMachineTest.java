package io.rookery.controller.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartitionStateMachineTest {
    private final PartitionStateMachine machine = new PartitionStateMachine(new TopicPartition("orders", 0), () -> {});

    private static PartitionState ledBy(int leader) {
        return new PartitionState(leader, 0, List.of(1), false, 1, 0, LeaderEligibility.NONE);
    }

    @Test
    void phaseFollowsTheStoredLeader() {
        assertThat(machine.phase()).isEqualTo(PartitionPhase.NEW);

        machine.onStateStored(ledBy(1));
        assertThat(machine.phase()).isEqualTo(PartitionPhase.ONLINE);

        machine.onStateStored(ledBy(PartitionState.NO_LEADER));
        assertThat(machine.phase()).isEqualTo(PartitionPhase.OFFLINE);
    }

    @Test
    void partitionBeingDeletedNeverGetsALeader() {
        machine.onDeletionBegun();

        assertThatThrownBy(() -> machine.onStateStored(ledBy(1)))
                .hasMessage("Partition orders-0 cannot go from DELETING to ONLINE");
        assertThat(machine.state()).isEmpty();
    }
}
