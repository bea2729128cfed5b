package io.rookery.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A KIP-848 group under settings of its own. */
class ConsumerSettingsTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ConsumerClient first = new ConsumerClient(fixture, "a");
    private final ConsumerClient second = new ConsumerClient(fixture, "b");

    @Test
    void aChangeAppliesFromTheNextHeartbeat() {
        first.heartbeat();
        fixture.settings = GroupFixture.settingsWith(
                Map.of("consumer.session.timeout.ms", "20000", "consumer.heartbeat.interval.ms", "900"));

        assertThat(first.heartbeat().heartbeatIntervalMs()).isEqualTo(900);
        fixture.simulation.runFor(19_000);
        assertThat(fixture.memberIds()).containsExactly("a");
        fixture.simulation.runFor(2000);
        assertThat(fixture.memberIds()).isEmpty();
    }

    @Test
    void aNewcomerWaitsForTheAssignmentIntervalAndIsAskedBackForItsEnd() {
        fixture.settings = GroupFixture.settingsWith(
                Map.of("consumer.assignment.interval.ms", "1000", "consumer.heartbeat.interval.ms", "5000"));
        first.step();
        fixture.simulation.runFor(400);

        assertThat(second.heartbeat().heartbeatIntervalMs()).isEqualTo(600);
        steps();
        assertThat(first.held.list()).hasSize(4);
        assertThat(fixture.describeInFull().groupState()).isEqualTo("Assigning");

        fixture.simulation.runFor(600);
        steps();
        assertThat(second.held.list()).hasSize(2);
        assertThat(fixture.describeInFull().groupState()).isEqualTo("Stable");
    }

    @Test
    void aTopicThatAMemberHasGivenUpDoesNotWaitForTheInterval() {
        fixture.settings = GroupFixture.settingsWith(Map.of("consumer.assignment.interval.ms", "1000"));
        first.heartbeat();

        first.topics = List.of("other");
        first.heartbeat();

        assertThat(first.told.list()).isEmpty();
    }

    private void steps() {
        for (int round = 0; round < 4; round++) {
            first.step();
            second.step();
        }
    }
}
