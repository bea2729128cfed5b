package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.Rig.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClassicStaticMembersTest {
    private final Rig rig = new Rig(1);
    private final ClassicClient leader = new ClassicClient(rig).asStatic("a");
    private final ClassicClient follower = new ClassicClient(rig).asStatic("b");

    @BeforeEach
    void formGroup() {
        ClassicClient.formGroup(leader, follower);
    }

    @Test
    void aRestartKeepsThePartitionsAndFencesTheOldIncarnationForGood() {
        var restarted = new ClassicClient(rig).asStatic("b");

        assertThat(now(restarted.join()).generationId()).isEqualTo(leader.generation);
        restarted.sync();
        rig.failOver();

        assertThat(restarted.owned).isEqualTo(follower.owned);
        assertThat(restarted.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(follower.heartbeat()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(follower.commit(1)).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(now(follower.join()).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
        assertThat(now(follower.sync()).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void aRestartedLeaderIsKeptFromAssigning() {
        var recent = new ClassicClient(rig).asStatic("a");
        JoinGroupResponse told = now(recent.join());
        assertThat(told.leader()).isEqualTo(recent.id);
        assertThat(told.skipAssignment()).isTrue();
        assertThat(told.members()).hasSize(2);

        var old = new ClassicClient(rig).asStatic("a");
        old.version = 8;
        assertThat(now(old.join()).leader()).isNotEqualTo(old.id);
        assertThat(rig.state()).isEqualTo("Stable");
    }

    @Test
    void aRestartWithOtherTopicsRebalances() {
        var restarted = new ClassicClient(rig).asStatic("b");
        restarted.topic = "refunds";

        restarted.join();

        assertThat(leader.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @Test
    void aRestartThatCannotBeStoredLeavesTheOldIncarnationInPlace() {
        rig.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);

        assertThat(now(new ClassicClient(rig).asStatic("b").join()).errorCode())
                .isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(follower.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aTwinFencesAJoinThatIsWaiting() {
        var waiting = leader.join();

        new ClassicClient(rig).asStatic("a").join();

        assertThat(now(waiting).errorCode()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void oneThatMissesARebalanceKeepsItsPlaceButNotTheLead() {
        follower.protocols = List.of("range", "sticky");
        var joined = follower.join();

        rig.pass(Rig.REBALANCE_MILLIS, leader::heartbeat);

        assertThat(now(joined).leader()).isEqualTo(follower.id);
        assertThat(now(joined).members()).hasSize(2);
    }

    @Test
    void anAdministratorRemovesOneByItsInstanceId() {
        var request = LeaveGroupRequest.builder()
                .groupId(Rig.GROUP)
                .members(List.of(
                        new LeaveGroupRequest.Member("", "b", null),
                        new LeaveGroupRequest.Member("", "unknown", null),
                        new LeaveGroupRequest.Member("impostor", "a", null)));

        LeaveGroupResponse response = now(rig.coordinator.leaveGroup(Rig.client(5), request.build()));

        assertThat(response.members())
                .extracting(LeaveGroupResponse.Member::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.UNKNOWN_MEMBER_ID, ErrorCode.FENCED_INSTANCE_ID);
        assertThat(rig.memberIds()).containsExactly(leader.id);
    }
}
