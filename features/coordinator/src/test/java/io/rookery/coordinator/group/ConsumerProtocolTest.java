package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static io.rookery.coordinator.group.Participant.settle;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.format.PartitionSet;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ConsumerProtocolTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ConsumerClient first = new ConsumerClient(fixture, "first");
    private final ConsumerClient second = new ConsumerClient(fixture, "second");

    @Test
    void aNewcomerGetsPartitionsOnlyAfterTheirOwnerHasLetGo() {
        settle(first);
        assertThat(second.heartbeat().assignment().topicPartitions()).isEmpty();

        first.heartbeat();
        assertThat(first.told.list()).hasSize(2);
        assertThat(first.epoch).as("it stays behind while it revokes").isEqualTo(1);
        first.heartbeat();
        assertThat(second.heartbeat().assignment().topicPartitions()).isEmpty();
        assertThat(fixture.describeInFull().groupState()).isEqualTo("Reconciling");

        settle(first, second);
        assertThat(List.of(first.epoch, second.epoch)).containsOnly(2);
        assertThat(second.owned()).hasSize(2).doesNotContainAnyElementsOf(first.owned());
        assertThat(fixture.list())
                .containsExactly(new ListGroupsResponse.Group(GroupFixture.GROUP, "consumer", "Stable", "consumer"));
    }

    @Test
    void aSettledGroupWritesNothingAndDoesNotNoticeAFailover() {
        settle(first, second);
        ConsumerGroupDescribeResponse.Group before = fixture.describeInFull();
        long endOffset = fixture.log.endOffset();

        fixture.failOver();
        fixture.setTopic("unrelated", 1);
        fixture.pass(3 * GroupFixture.SESSION_MILLIS, () -> settle(first, second));

        assertThat(fixture.describeInFull()).isEqualTo(before);
        assertThat(fixture.log.endOffset()).isEqualTo(endOffset);
        assertThat(now(first.send(first.bareRequest())).assignment()).isNull();
    }

    @Test
    void aMemberThatIsSilentOrDoesNotLetGoIsDropped() {
        settle(first);
        fixture.pass(GroupFixture.REBALANCE_MILLIS, () -> {
            second.step();
            first.heartbeat();
        });
        assertThat(first.heartbeat().errorCode()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        settle(second);
        assertThat(second.owned()).hasSize(4);

        fixture.simulation.runFor(GroupFixture.SESSION_MILLIS);
        fixture.failOver();
        assertThat(fixture.describeInFull().groupState()).isEqualTo("Empty");
        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS);
        fixture.failOver();
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void lostAnswersAreForgivenButOtherEpochsAreFenced() {
        settle(first);
        for (int partitions = 5; partitions <= 6; partitions++) {
            fixture.setTopic("orders", partitions);
            first.stepAndLoseTheAnswer();
        }
        assertRefused(first.fullRequest().memberEpoch(2), ErrorCode.FENCED_MEMBER_EPOCH);
        assertRefused(first.fullRequest().memberEpoch(4), ErrorCode.FENCED_MEMBER_EPOCH);

        assertThat(first.heartbeat().memberEpoch()).isEqualTo(3);
        assertThat(first.told.list()).hasSize(6);
    }

    @Test
    void theGroupFollowsTopicsThatAppearGrowAndGo() {
        first.topics = List.of("refunds");
        first.pattern = "audit-[0-9]+";
        settle(first);
        assertThat(first.owned()).isEmpty();

        fixture.setTopic("refunds", 1);
        fixture.setTopic("audit-1", 1);
        fixture.setTopic("old-audit-1", 1);
        settle(first);
        assertThat(first.owned()).hasToString("[audit-1-0, refunds-0]");

        fixture.setTopic("audit-1", 2);
        fixture.deleteTopic("refunds");
        settle(first);
        assertThat(first.held.list()).hasSize(2);

        PartitionSet ofTheOldTopic = first.held;
        fixture.deleteTopic("audit-1");
        fixture.setTopic("audit-1", 2);
        settle(first);
        assertThat(first.held.list()).hasSize(2).doesNotContainAnyElementsOf(ofTheOldTopic.list());
    }

    @Test
    void membersChooseTheAssignor() {
        fixture.setTopic("refunds", 4);
        for (ConsumerClient client : List.of(first, second)) {
            client.topics = List.of("orders", "refunds");
        }
        second.assignor = "range";

        settle(first, second);

        assertThat(fixture.describeInFull().assignorName()).isEqualTo("range");
        assertThat(second.owned()).hasToString("[orders-2, orders-3, refunds-2, refunds-3]");
    }

    @Test
    void aStaticMemberComesBackToItsPartitionsUnnoticed() {
        first.asStatic("a");
        settle(first, second);
        List<TopicPartition> owned = first.owned();
        var restarted = new ConsumerClient(fixture, "restarted").asStatic("a");
        assertRefused(restarted.fullRequest(), ErrorCode.UNRELEASED_INSTANCE_ID);

        first.leave();
        fixture.failOver();
        settle(second);
        settle(restarted, second);

        assertThat(restarted.owned()).isEqualTo(owned);
        assertThat(List.of(restarted.epoch, second.epoch)).containsOnly(2);
        assertRefused(first.fullRequest(), ErrorCode.FENCED_INSTANCE_ID);

        restarted.leave();
        fixture.pass(GroupFixture.SESSION_MILLIS + 3000, second::step);
        assertThat(second.owned()).hasSize(4);
    }

    @Test
    void commitsAndFetchesNeedTheMembersEpoch() {
        settle(first);
        settle(first, second);
        int kept = first.owned().get(0).partition();
        int lost = second.owned().get(0).partition();

        assertThat(first.commit(2, kept)).isEqualTo(ErrorCode.NONE);
        assertThat(first.commit(1, kept)).as("crossed the new epoch").isEqualTo(ErrorCode.NONE);
        assertThat(first.commit(1, lost)).isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        assertThat(first.commit(3, kept)).isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        assertThat(fixture.commit("orders", 0, 1)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(List.of(fetch("first", 2), fetch("first", 1), fetch("stranger", 2), fetch(null, -1)))
                .containsExactly(
                        ErrorCode.NONE, ErrorCode.STALE_MEMBER_EPOCH, ErrorCode.UNKNOWN_MEMBER_ID, ErrorCode.NONE);
    }

    @Test
    void noAnswerShowsAChangeThatTheLogMayLose() {
        settle(first);
        fixture.log.hold();
        var join = second.send(second.fullRequest());
        var heartbeat = first.send(first.fullRequest());
        assertThat(heartbeat).isNotDone();

        fixture.log.timeOut();

        assertThat(List.of(now(join).errorCode(), now(heartbeat).errorCode()))
                .containsOnly(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(fixture.memberIds()).containsExactly("first");
        assertThat(first.heartbeat().memberEpoch()).isEqualTo(1);
    }

    @Test
    void aFailedWriteThatReachedTheLogIsUndoneByTheNext() {
        fixture.log.hold();
        second.send(second.fullRequest());
        fixture.log.timeOut();

        settle(first);
        fixture.failOver();

        assertThat(fixture.memberIds()).as("or both would own every partition").containsExactly("first");
    }

    @Test
    void badHeartbeatsChangeNothing() {
        fixture.maxSize = 1;
        fixture.failOver();
        settle(first);
        long endOffset = fixture.log.endOffset();

        assertRefused(second.fullRequest().groupId(""), ErrorCode.INVALID_REQUEST);
        assertRefused(second.fullRequest().memberId(""), ErrorCode.INVALID_REQUEST);
        assertRefused(second.fullRequest().instanceId(""), ErrorCode.INVALID_REQUEST);
        assertRefused(second.fullRequest().rebalanceTimeoutMs(-1), ErrorCode.INVALID_REQUEST);
        assertRefused(second.fullRequest().subscribedTopicNames(null), ErrorCode.INVALID_REQUEST);
        assertRefused(first.fullRequest().memberEpoch(0), ErrorCode.INVALID_REQUEST);
        assertRefused(first.fullRequest().memberEpoch(-2), ErrorCode.INVALID_REQUEST);
        assertRefused(first.fullRequest().serverAssignor("sticky"), ErrorCode.UNSUPPORTED_ASSIGNOR);
        assertRefused(first.fullRequest().groupId("unknown"), ErrorCode.GROUP_ID_NOT_FOUND);
        assertRefused(second.fullRequest().memberEpoch(1), ErrorCode.UNKNOWN_MEMBER_ID);
        assertRefused(second.fullRequest(), ErrorCode.GROUP_MAX_SIZE_REACHED);
        for (String pattern :
                List.of("orders[", "(?<=a)b", "((a{999}){999}){999}", "a{999}\\Q\\E{999}", "a".repeat(10_001))) {
            assertRefused(first.fullRequest().subscribedTopicRegex(pattern), ErrorCode.INVALID_REGULAR_EXPRESSION);
        }
        fixture.consumerProtocolIsOn = false;
        assertRefused(first.fullRequest(), ErrorCode.UNSUPPORTED_VERSION);

        assertThat(fixture.log.endOffset()).isEqualTo(endOffset);
        assertThat(fixture.list()).hasSize(1);
    }

    @Test
    void version0GetsItsMemberIdFromTheBroker() {
        var request = first.fullRequest().memberId("").build();

        assertThat(now(fixture.coordinator.consumerGroupHeartbeat(GroupFixture.client(0), request))
                        .memberId())
                .startsWith("app-");
    }

    private void assertRefused(ConsumerGroupHeartbeatRequest.Builder request, ErrorCode expected) {
        ConsumerGroupHeartbeatResponse response = now(first.send(request));
        assertThat(response.errorCode()).isEqualTo(expected);
        assertThat(response.errorMessage()).isNotBlank();
    }

    private ErrorCode fetch(@Nullable String memberId, int epoch) {
        var request = OffsetFetchRequest.builder()
                .groups(List.of(new OffsetFetchRequest.Group(GroupFixture.GROUP, memberId, epoch, null)));
        return now(fixture.coordinator.offsetFetch(GroupFixture.client(9), request.build()))
                .groups()
                .get(0)
                .errorCode();
    }
}
