package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClassicStaticMembersTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ClassicClient leader = new ClassicClient(fixture).asStatic("a");
    private final ClassicClient follower = new ClassicClient(fixture).asStatic("b");

    @BeforeEach
    void formGroup() {
        ClassicClient.formGroup(leader, follower);
    }

    @Test
    void aRestartKeepsThePartitionsAndFencesTheOldIncarnationForGood() {
        var restarted = new ClassicClient(fixture).asStatic("b");

        assertThat(now(restarted.join()).generationId()).isEqualTo(leader.generation);
        restarted.sync();
        fixture.failOver();

        assertThat(restarted.owned).isEqualTo(follower.owned);
        assertThat(restarted.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(follower.heartbeat()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(follower.commit(1)).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(now(follower.join()).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(now(follower.sync()).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void aRestartedLeaderIsKeptFromAssigning() {
        var recent = new ClassicClient(fixture).asStatic("a");
        JoinGroupResponse told = now(recent.join());
        assertThat(told.leader()).isEqualTo(recent.id);
        assertThat(told.skipAssignment()).isTrue();
        assertThat(told.members()).hasSize(2);

        var old = new ClassicClient(fixture).asStatic("a");
        old.version = 8;
        assertThat(now(old.join()).leader()).isNotEqualTo(old.id);
        assertThat(fixture.state()).isEqualTo("Stable");
    }

    @Test
    void aRestartWithOtherTopicsRebalances() {
        var restarted = new ClassicClient(fixture).asStatic("b");
        restarted.topic = "refunds";

        restarted.join();

        assertThat(leader.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @Test
    void aRestartThatCannotBeStoredLeavesTheOldIncarnationInPlace() {
        fixture.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);

        assertThat(now(new ClassicClient(fixture).asStatic("b").join()).errorCode())
                .isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(follower.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aTwinFencesAJoinThatIsWaiting() {
        var waiting = leader.join();

        new ClassicClient(fixture).asStatic("a").join();

        assertThat(now(waiting).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void oneThatMissesARebalanceKeepsItsPlaceButNotTheLead() {
        follower.protocols = List.of("range", "sticky");
        var joined = follower.join();

        fixture.pass(GroupFixture.REBALANCE_MILLIS, leader::heartbeat);

        assertThat(now(joined).leader()).isEqualTo(follower.id);
        assertThat(now(joined).members()).hasSize(2);
    }

    @Test
    void anAdministratorRemovesOneByItsInstanceId() {
        var request = LeaveGroupRequest.builder()
                .groupId(GroupFixture.GROUP)
                .members(List.of(
                        new LeaveGroupRequest.Member("", "b", null),
                        new LeaveGroupRequest.Member("", "unknown", null),
                        new LeaveGroupRequest.Member("impostor", "a", null)));

        LeaveGroupResponse response = now(fixture.coordinator.leaveGroup(GroupFixture.client(5), request.build()));

        assertThat(response.members())
                .extracting(LeaveGroupResponse.Member::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.UNKNOWN_MEMBER_ID, ErrorCode.FENCED_INSTANCE_ID);
        assertThat(fixture.memberIds()).containsExactly(leader.id);
    }
}
