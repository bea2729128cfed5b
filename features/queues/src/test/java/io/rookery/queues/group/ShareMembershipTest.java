package io.rookery.queues.group;

import static io.rookery.queues.group.ShareGroupFixture.CLIENT;
import static io.rookery.queues.group.ShareGroupFixture.GROUP;
import static io.rookery.queues.group.ShareGroupFixture.now;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.queues.group.ShareGroupFixture.Member;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShareMembershipTest {
    private final ShareGroupFixture fixture = new ShareGroupFixture();

    @Test
    void fiveMembersAllReadBothPartitionsAndASixthIsRefused() {
        List<Member> members = Stream.of("a", "b", "c", "d", "e")
                .map(id -> fixture.member(id).settle())
                .toList();

        assertThat(members).allSatisfy(member -> assertThat(member.assigned).containsExactly("jobs-0", "jobs-1"));
        assertThat(fixture.member("f").heartbeat()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(fixture.describe().groupState()).isEqualTo("Stable");
        assertThat(fixture.describe().members()).hasSize(5);
        assertThat(fixture.metric("group_members")).isEqualTo(5);
        assertThat(fixture.metric("group_assignments")).isEqualTo(5);
    }

    @Test
    void aMemberGetsOnlyItsOwnTopicsAndFollowsTheirChanges() {
        Member jobs = fixture.member("a").settle();
        Member mail = fixture.member("b");
        mail.subscription = List.of("mail");
        assertThat(mail.settle().assigned).isEmpty();

        fixture.setTopic("mail", 1);
        assertThat(mail.settle().assigned).containsExactly("mail-0");
        assertThat(jobs.settle().assigned).containsExactly("jobs-0", "jobs-1");

        jobs.take(now(fixture.send(jobs.request().subscribedTopicNames(List.of("mail")))));
        assertThat(jobs.assigned).containsExactly("mail-0");

        fixture.deleteTopic("mail");
        assertThat(mail.settle().assigned).isEmpty();
    }

    @Test
    void aQuietHeartbeatWritesNothingAndCarriesNoAssignment() {
        Member member = fixture.member("a").settle();
        long end = fixture.log.endOffset();

        ShareGroupHeartbeatResponse response = now(fixture.send(member.request()));

        assertThat(response.assignment()).isNull();
        assertThat(response.heartbeatIntervalMs()).isEqualTo(5000);
        assertThat(fixture.log.endOffset()).isEqualTo(end);
    }

    @Test
    void lostAnswersAreRepeatedAndAnyOtherEpochIsFenced() {
        Member member = fixture.member("a").settle();
        fixture.setTopic("jobs", 3);
        for (int lost = 0; lost < 3; lost++) {
            fixture.send(member.request());
            fixture.member("other" + lost).heartbeat();
        }
        int believed = member.epoch;

        assertThat(member.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(member.assigned).containsExactly("jobs-0", "jobs-1", "jobs-2");
        for (int epoch : List.of(believed - 1, member.epoch + 1)) {
            assertThat(now(fixture.send(member.request().memberEpoch(epoch))).errorCode())
                    .isEqualTo(ErrorCode.FENCED_MEMBER_EPOCH);
        }
        member.epoch = 0;
        member.assigned = List.of();
        assertThat(member.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(member.assigned).hasSize(3);
    }

    @Test
    void badRequestsGetKafkasCodesAndCreateNoGroup() {
        Member member = fixture.member("a");
        assertThat(Stream.of(
                        member.request().groupId(""),
                        member.request().memberId(""),
                        member.request().memberId("m".repeat(37)),
                        member.request().rackId(""),
                        member.request().memberEpoch(-2),
                        member.request().subscribedTopicNames(null),
                        member.request().subscribedTopicNames(List.of())))
                .allMatch(request -> now(fixture.send(request)).errorCode() == ErrorCode.INVALID_REQUEST);
        assertThat(now(fixture.send(member.request().memberEpoch(1))).errorCode())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(fixture.describe().errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(now(fixture.shares.describe("")).errorCode()).isEqualTo(ErrorCode.INVALID_GROUP_ID);

        member.settle();
        assertThat(now(fixture.send(member.request().memberId("b").memberEpoch(-1)))
                        .errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void theGroupsOwnSettingsDecideItsSessionsAndItsHeartbeats() {
        fixture.configure(Map.of("share.session.timeout.ms", "60000", "share.heartbeat.interval.ms", "7000"));
        Member member = fixture.member("a").settle();
        assertThat(member.intervalMillis).isEqualTo(7000);

        fixture.simulation.runFor(59_000);
        assertThat(fixture.describe().members()).hasSize(1);
        fixture.simulation.runFor(2000);

        assertThat(fixture.describe().groupState()).isEqualTo("Empty");
        assertThat(member.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(fixture.metric("group_members")).isZero();
    }

    @Test
    void membersThatComeTogetherShareOneAssignmentAndAreAskedBackForIt() {
        fixture.configure(Map.of("share.assignment.interval.ms", "1000"));
        fixture.member("a").settle();
        fixture.simulation.runFor(300);
        Member second = fixture.member("b").settle();
        Member third = fixture.member("c").settle();
        assertThat(second.assigned).isEmpty();
        assertThat(second.intervalMillis).isEqualTo(700);

        fixture.simulation.runFor(700);

        assertThat(second.settle().assigned).hasSize(2);
        assertThat(third.settle().assigned).hasSize(2);
        assertThat(third.intervalMillis).isEqualTo(5000);
        assertThat(fixture.metric("group_assignments")).isEqualTo(2);
    }

    @Test
    void aNewCoordinatorChangesNothingAndStartsNothingAgain() {
        fixture.setTopic("jobs", 20);
        List<Member> members = Stream.of("a", "b", "c", "d", "e")
                .map(id -> fixture.member(id).settle())
                .toList();
        members.forEach(Member::settle);
        members.forEach(Member::settle);
        ShareGroupDescribeResponse.Group before = fixture.describe();
        fixture.calls.clear();

        fixture.failOver();

        for (Member member : members) {
            ShareGroupHeartbeatResponse response = now(fixture.send(member.request()));
            assertThat(response.memberEpoch()).isEqualTo(member.epoch);
            assertThat(response.assignment()).isNull();
        }
        assertThat(fixture.describe().members()).containsExactlyInAnyOrderElementsOf(before.members());
        assertThat(fixture.calls).isEmpty();
    }

    @Test
    void aJoinThatIsNotReplicatedIsUndone() {
        fixture.member("a").settle();
        fixture.log.hold();
        Member late = fixture.member("b");
        CompletableFuture<ShareGroupHeartbeatResponse> answer = fixture.send(late.request());
        assertThat(answer).isNotDone();

        fixture.log.timeOut();

        assertThat(now(answer).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(fixture.metric("groups")).isEqualTo(1);
        assertThat(fixture.metric("group_members")).isEqualTo(1);
        assertThat(late.settle().assigned).hasSize(2);
    }

    @Test
    void shareGroupsCountAgainstTheMemoryForGroupsUntilTheyAreDeleted() {
        fixture.maxBytes = 20_000;
        fixture.failOver();
        Member member = fixture.member("a").settle();
        int groups = 0;
        while (now(fixture.send(fixture.member("m").request().groupId("g" + groups)))
                        .errorCode()
                == ErrorCode.NONE) {
            assertThat(++groups).isLessThan(20);
        }
        var flood = fixture.member("m").request().groupId("g" + groups);
        List<String> many = IntStream.range(0, 500).mapToObj(i -> "topic" + i).toList();

        assertThat(now(fixture.send(flood)).errorCode()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(now(fixture.send(member.request().subscribedTopicNames(many)))
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(member.heartbeat()).isEqualTo(ErrorCode.NONE);
        member.leave();
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);
        assertThat(now(fixture.send(flood)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @ParameterizedTest(name = "empty: {0}")
    @ValueSource(booleans = {false, true})
    void theRequestsOfOtherGroupTypesAreRefusedAsKafkaRefusesThem(boolean empty) {
        Member member = fixture.member("a").settle();
        if (empty) {
            member.leave();
            fixture.failOver();
        }
        GroupCoordinator groups = fixture.coordinator;
        var join = JoinGroupRequest.builder()
                .groupId(GROUP)
                .sessionTimeoutMs(10_000)
                .protocolType("consumer")
                .protocols(List.of(new JoinGroupRequest.Protocol("range", Bytes.EMPTY)));
        var consumer = ConsumerGroupHeartbeatRequest.builder()
                .groupId(GROUP)
                .memberId("c")
                .rebalanceTimeoutMs(1000)
                .subscribedTopicNames(List.of("jobs"))
                .topicPartitions(List.of());
        var inTransaction = TxnOffsetCommitRequest.builder()
                .groupId(GROUP)
                .producerId(1)
                .topics(List.of(new TxnOffsetCommitRequest.Topic(
                        "jobs", Uuid.ZERO, List.of(TxnOffsetCommitRequest.Partition.DEFAULT))));

        assertThat(now(groups.joinGroup(CLIENT, join.build())).errorCode())
                .isEqualTo(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(now(groups.consumerGroupHeartbeat(CLIENT, consumer.build())).errorCode())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(fixture.commit()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(now(groups.txnOffsetCommit(inTransaction.build(), () -> completedFuture(ErrorCode.NONE)))
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(now(groups.offsetDelete(new OffsetDeleteRequest(GROUP, List.of())))
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(now(groups.describeGroups(new DescribeGroupsRequest(List.of(GROUP), false)))
                        .groups()
                        .get(0)
                        .groupState())
                .isEqualTo("Dead");
        assertThat(now(groups.listGroups(ListGroupsRequest.DEFAULT)).groups())
                .containsExactly(new ListGroupsResponse.Group(GROUP, "share", empty ? "Empty" : "Stable", "share"));
    }

    @Test
    void aGroupWithOffsetsTakesNoShareMemberUntilItIsDeleted() {
        assertThat(fixture.commit()).isEqualTo(ErrorCode.NONE);
        Member member = fixture.member("a");

        assertThat(now(fixture.send(member.request())).errorMessage()).contains("is a classic group");
        assertThat(now(fixture.shares.alterState(GROUP, () -> fixture.call("seek")))
                        .code())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);

        assertThat(fixture.calls).isEmpty();
        assertThat(member.settle().assigned).hasSize(2);
    }
}
