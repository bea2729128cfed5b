package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static io.rookery.coordinator.group.Participant.settle;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ClassicClient first = new ClassicClient(fixture);
    private final ClassicClient second = new ClassicClient(fixture);
    private final ConsumerClient modern = new ConsumerClient(fixture, "modern");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLiveGroupGoesOverMemberByMemberAndComesBack(boolean cooperative) {
        fixture.setTopic("orders", 6);
        first.cooperative = cooperative;
        second.cooperative = cooperative;
        settle(first, second);
        first.commit(5);
        List<String> ids = fixture.memberIds();

        settle(first, second, modern);
        fixture.failOver();
        assertThat(Stream.of(first, second, modern))
                .allMatch(client -> client.owned().size() == 2);
        assertThat(fixture.describeInFull().members())
                .extracting(member -> (int) member.memberType())
                .containsExactlyInAnyOrder(0, 0, 1);
        assertThat(first.commit(6)).isEqualTo(ErrorCode.NONE);

        modern.leave();
        settle(first, second);
        fixture.failOver();

        assertThat(fixture.list())
                .containsExactly(new ListGroupsResponse.Group(GroupFixture.GROUP, "consumer", "Stable", "classic"));
        assertThat(fixture.memberIds()).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(Stream.of(first, second)).allMatch(client -> client.owned().size() == 3);
        assertThat(fixture.committed()).containsExactly("orders-0@6");
    }

    @Test
    void partitionsThatACooperativeMemberIsStillGivingUpAreNotHandedOut() {
        first.cooperative = true;
        second.cooperative = true;
        settle(first);
        second.join();
        first.join();
        first.sync();

        modern.heartbeat();

        assertThat(modern.told.list()).isEmpty();
    }

    @Test
    void joinsThatAreWaitingAreSentRoundAgain() {
        settle(first);
        var waiting = second.join();

        modern.heartbeat();

        assertThat(now(waiting).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(now(second.join()).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aStaticMemberKeepsItsPartitionsAcrossBothChanges() {
        settle(first.asStatic("a"), second.asStatic("b"));
        List<TopicPartition> owned = first.owned();

        settle(modern.asStatic("a"), second);
        assertThat(modern.owned()).isEqualTo(owned);

        modern.leave();
        var classicAgain = new ClassicClient(fixture).asStatic("a");
        classicAgain.join();
        classicAgain.sync();
        assertThat(classicAgain.owned()).isEqualTo(owned);
    }

    @Test
    void aGroupThatIsNotOfConsumersStaysClassic() {
        first.protocolType = "connect";
        settle(first);

        ConsumerGroupHeartbeatResponse refusal = modern.heartbeat();

        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(refusal.errorMessage()).contains("'connect'");
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aChangeThatCannotBeStoredLeavesTheGroupClassic() {
        settle(first);
        fixture.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);

        assertThat(modern.heartbeat().errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(fixture.describeInFull().errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void anEmptyGroupTakesAnyProtocolButALiveOneOnlyConsumers() {
        settle(modern);
        first.protocolType = "connect";
        assertThat(now(first.join()).errorCode()).isEqualTo(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);

        modern.leave();
        settle(first);
        fixture.failOver();

        assertThat(fixture.list())
                .containsExactly(new ListGroupsResponse.Group(GroupFixture.GROUP, "connect", "Stable", "classic"));
    }

    @Test
    void aClassicJoinThatIsNeverFinishedDoesNotAgeTheOffsets() {
        fixture.commit("orders", 0, 5);
        fixture.pass(2 * GroupFixture.RETENTION_MILLIS, modern::step);
        modern.leave();

        first.send(first.joinRequest());
        fixture.simulation.runFor(2 * GroupFixture.RETENTION_CHECK_MILLIS);

        assertThat(fixture.committed()).containsExactly("orders-0@5");
    }
}
