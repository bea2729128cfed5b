package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.ClassicClient.formGroup;
import static io.rookery.coordinator.group.GroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassicRebalanceTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ClassicClient first = new ClassicClient(fixture);
    private final ClassicClient second = new ClassicClient(fixture);

    @Test
    void aNewMemberFetchesItsIdFirstUnlessItsVersionIsOld() {
        JoinGroupResponse invitation = now(first.send(first.joinRequest()));
        assertThat(invitation.errorCode()).isEqualTo(ErrorCode.MEMBER_ID_REQUIRED);
        assertThat(invitation.memberId()).startsWith("app-");
        assertThat(fixture.state()).isEqualTo("Empty");

        second.version = 3;
        var joined = second.send(second.joinRequest());
        fixture.simulation.runFor(20);
        assertThat(now(joined).members())
                .as("an empty group does not wait for the unused id")
                .hasSize(1);

        fixture.simulation.runFor(GroupFixture.SESSION_MILLIS);
        assertThat(now(first.send(first.joinRequest().memberId(invitation.memberId())))
                        .errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aGroupWithMembersWaitsForAClientThatHasFetchedItsId() {
        formGroup(first);
        String id = now(second.send(second.joinRequest())).memberId();

        var rejoined = first.join();
        fixture.simulation.runFor(100);
        assertThat(rejoined).isNotDone();

        second.send(second.joinRequest().memberId(id));
        assertThat(now(rejoined).members()).hasSize(2);
    }

    @Test
    void aSecondMemberStartsARebalanceInWhichOnlyTheLeaderSeesTheMembers() {
        formGroup(first);
        var secondJoin = second.join();
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(first.commit(5)).as("it may save its progress first").isEqualTo(ErrorCode.NONE);
        assertThat(now(first.sync()).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);

        assertThat(now(first.join()).members()).hasSize(2);
        assertThat(now(secondJoin).members()).isEmpty();
        assertThat(now(secondJoin).leader()).isEqualTo(first.id);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(first.commit(6)).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);

        var secondSync = second.sync();
        assertThat(secondSync).isNotDone();
        first.sync();
        assertThat(now(secondSync).protocolName()).isEqualTo("range");
        assertThat(second.owned).hasSize(2).doesNotContainAnyElementsOf(first.owned);
        assertThat(fixture.state()).isEqualTo("Stable");
    }

    @Test
    void cooperativeMembersKeepWhatDoesNotMove() {
        first.cooperative = true;
        second.cooperative = true;
        Participant.settle(first);

        for (int turn = 0; turn < 10; turn++) {
            second.step();
            first.step();
            assertThat(first.owned).hasSizeGreaterThanOrEqualTo(2).noneMatch(second.owned::contains);
        }
        assertThat(second.owned).hasSize(2);
    }

    @Test
    void aFollowerThatJoinsAgainUnchangedDisturbsNobodyButTheLeaderDoes() {
        formGroup(first, second);

        assertThat(now(second.join()).generationId()).isEqualTo(first.generation);
        assertThat(fixture.state()).isEqualTo("Stable");
        first.join();
        assertThat(fixture.state()).isEqualTo("PreparingRebalance");
    }

    @Test
    void theInitialDelayStartsAgainForEachNewcomer() {
        fixture.initialDelayMillis = 3000;
        fixture.failOver();
        var joined = first.join();
        fixture.simulation.runFor(2000);
        second.join();

        fixture.simulation.runFor(3999);
        assertThat(joined).isNotDone();
        fixture.simulation.runFor(1);
        assertThat(now(joined).members()).hasSize(2);
        assertThat(first.generation).isEqualTo(1);
    }

    @Test
    void theInitialDelayEndsWithTheRebalanceTimeOut() {
        fixture.initialDelayMillis = 3000;
        fixture.failOver();
        var joined = first.join();

        fixture.pass(GroupFixture.REBALANCE_MILLIS, () -> new ClassicClient(fixture).join());

        assertThat(now(joined).members()).hasSize(31);
    }

    @Test
    void aSilentMemberIsDroppedAfterItsSession() {
        formGroup(first, second);

        fixture.pass(GroupFixture.SESSION_MILLIS - 1, first::heartbeat);
        assertThat(fixture.state()).isEqualTo("Stable");
        fixture.simulation.runFor(1);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(second.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aMemberThatBeatsButDoesNotJoinIsDroppedAfterTheRebalanceTimeOut() {
        formGroup(first);
        var joined = second.join();

        fixture.pass(GroupFixture.REBALANCE_MILLIS, first::heartbeat);

        assertThat(now(joined).leader()).isEqualTo(second.id);
        assertThat(fixture.memberIds()).containsExactly(second.id);
    }

    @Test
    void aLeaderThatBeatsButNeverSyncsIsDropped() {
        formGroup(first);
        second.join();
        first.join();
        var synced = second.sync();

        fixture.pass(GroupFixture.REBALANCE_MILLIS, first::heartbeat);

        assertThat(now(synced).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(fixture.memberIds()).containsExactly(second.id);
    }

    @Test
    void theAssignmentIsToldOnlyOnceItIsStoredAndThenSurvivesAFailover() {
        first.join();
        fixture.log.hold();
        var synced = first.sync();
        assertThat(synced).isNotDone();
        fixture.log.replicate();

        fixture.failOver();

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.describe().members().get(0).memberAssignment())
                .isEqualTo(now(synced).assignment());
        fixture.simulation.runFor(GroupFixture.SESSION_MILLIS);
        fixture.failOver();
        assertThat(fixture.state()).isEqualTo("Empty");
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_ENOUGH_REPLICAS, COORDINATOR_NOT_AVAILABLE",
        "NOT_LEADER_OR_FOLLOWER, NOT_COORDINATOR",
        "REQUEST_TIMED_OUT, REBALANCE_IN_PROGRESS",
        "MESSAGE_TOO_LARGE, UNKNOWN_SERVER_ERROR"
    })
    void anAssignmentThatCannotBeStoredStartsAnotherRebalance(ErrorCode fault, ErrorCode told) {
        first.join();
        fixture.log.refuseWith(fault);

        assertThat(now(first.sync()).errorCode()).isEqualTo(told);
        assertThat(fixture.state()).isEqualTo("PreparingRebalance");
    }

    @Test
    void theProtocolThatMostPreferAmongThoseThatAllHaveIsChosen() {
        var third = new ClassicClient(fixture);
        first.protocols = List.of("lonely", "range", "sticky");
        second.protocols = List.of("sticky", "range");
        third.protocols = List.of("sticky", "range");
        Stream.of(first, second, third).forEach(client -> client.protocolType = "connect");

        formGroup(first, second, third);

        assertThat(fixture.describe().protocolData()).isEqualTo("sticky");
        assertThat(fixture.describe().protocolType()).isEqualTo("connect");
    }

    @Test
    void badJoinsChangeNothing() {
        formGroup(first);
        var other = List.of(new JoinGroupRequest.Protocol("other", Bytes.EMPTY));

        assertJoin(second.joinRequest().groupId(""), ErrorCode.INVALID_GROUP_ID);
        assertJoin(second.joinRequest().sessionTimeoutMs(999), ErrorCode.INVALID_SESSION_TIMEOUT);
        assertJoin(second.joinRequest().sessionTimeoutMs(60_001), ErrorCode.INVALID_SESSION_TIMEOUT);
        assertJoin(second.joinRequest().protocolType("connect"), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertJoin(second.joinRequest().protocols(other), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertJoin(second.joinRequest().groupId("new").protocols(List.of()), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertJoin(second.joinRequest().memberId("stranger"), ErrorCode.UNKNOWN_MEMBER_ID);
        assertJoin(second.joinRequest().groupId("new").memberId("stranger"), ErrorCode.UNKNOWN_MEMBER_ID);

        assertThat(fixture.list())
                .containsExactly(new ListGroupsResponse.Group(GroupFixture.GROUP, "consumer", "Stable", "classic"));
    }

    @Test
    void badSyncsAreRefused() {
        first.join();

        assertSync(first.syncRequest().generationId(9), ErrorCode.ILLEGAL_GENERATION);
        assertSync(first.syncRequest().memberId("stranger"), ErrorCode.UNKNOWN_MEMBER_ID);
        assertSync(first.syncRequest().groupId("unknown"), ErrorCode.UNKNOWN_MEMBER_ID);
        assertSync(first.syncRequest().protocolName("other"), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(fixture.state()).isEqualTo("CompletingRebalance");
    }

    @Test
    void aFullGroupRefusesNewcomersAndALoweredLimitShrinksIt() {
        formGroup(first, second);
        fixture.maxSize = 2;
        fixture.failOver();
        assertThat(now(new ClassicClient(fixture).join()).errorCode()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(fixture.state()).isEqualTo("Stable");

        fixture.maxSize = 1;
        fixture.failOver();
        var joined = second.join();

        assertThat(now(first.join()).errorCode()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(now(joined).members()).hasSize(1);
    }

    @Test
    void leavingRebalancesAtOnceAndTheLastLeaverEmptiesTheGroup() {
        formGroup(first, second);

        first.leave();
        assertThat(now(second.join()).leader()).isEqualTo(second.id);
        second.leave();

        assertThat(fixture.state()).isEqualTo("Empty");
        var again = LeaveGroupRequest.builder()
                .groupId(GroupFixture.GROUP)
                .memberId(second.id)
                .build();
        assertThat(now(fixture.coordinator.leaveGroup(GroupFixture.client(2), again))
                        .errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    private void assertJoin(JoinGroupRequest.Builder request, ErrorCode expected) {
        assertThat(now(second.send(request)).errorCode()).isEqualTo(expected);
    }

    private void assertSync(SyncGroupRequest.Builder request, ErrorCode expected) {
        assertThat(now(fixture.coordinator.syncGroup(request.build())).errorCode())
                .isEqualTo(expected);
    }
}
