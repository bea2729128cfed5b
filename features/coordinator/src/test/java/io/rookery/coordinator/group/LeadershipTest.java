package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LeadershipTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ClassicClient member = new ClassicClient(fixture);

    @Test
    void nothingIsServedUntilTheWholeLogIsLoaded() {
        ClassicClient.formGroup(member);
        LongStream.rangeClosed(1, 500).forEach(member::commit);

        fixture.elect();

        assertThat(fixture.fetchAll().errorCode()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(member.commit(1)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(member.join()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(fixture.coordinator.listGroups(ListGroupsRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(member.sync()).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(member.heartbeat()).isEqualTo(ErrorCode.NONE);
        fixture.simulation.runUntil(() -> fixture.fetchAll().errorCode() == ErrorCode.NONE);
        assertThat(fixture.committed()).containsExactly("orders-0@500");
    }

    @Test
    void aLogThatCannotBeReadIsNotServedUntilItCan() {
        fixture.commit("orders", 0, 1);
        fixture.commit("orders", 0, 2);
        ByteBuf last = fixture.log.batches().get(1);
        int at = last.writerIndex() - 3;
        last.setByte(at, ~last.getByte(at));

        fixture.failOver();
        assertThat(fixture.fetchAll().errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        last.setByte(at, ~last.getByte(at));
        fixture.simulation.runUntil(() -> fixture.fetchAll().errorCode() == ErrorCode.NONE);
        assertThat(fixture.committed()).containsExactly("orders-0@2");
    }

    @Test
    void resigningAnswersEverythingThatWaits() {
        ClassicClient.formGroup(member);
        var join = new ClassicClient(fixture).join();
        fixture.log.hold();
        var inFlight = fixture.send(GroupFixture.commitOf("orders", 0, 1).groupId("other"));
        var queued = fixture.send(GroupFixture.commitOf("orders", 0, 2).groupId("other"));

        fixture.coordinator.roles().resigned(0, fixture.leaderEpoch + 1);
        fixture.log.replicate();

        assertThat(List.of(now(join).errorCode(), now(inFlight), now(queued), member.heartbeat()))
                .containsOnly(ErrorCode.NOT_COORDINATOR);
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void lateNewsOfAnEarlierEpochIsIgnored() {
        fixture.coordinator.roles().resigned(0, fixture.leaderEpoch - 1);
        assertThat(fixture.commit("orders", 0, 1)).isEqualTo(ErrorCode.NONE);

        fixture.coordinator.roles().resigned(0, 7);
        fixture.coordinator.roles().elected(0, 6);
        fixture.simulation.runReady();
        assertThat(fixture.commit("orders", 0, 2)).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void aLoadThatIsOvertakenByAResignationServesNothing() {
        fixture.elect();
        fixture.coordinator.roles().resigned(0, fixture.leaderEpoch + 1);
        fixture.simulation.runReady();

        assertThat(fixture.fetchAll().errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void theNextEpochCarriesOnButALaterOneLoadsAgain() {
        fixture.coordinator.roles().elected(0, fixture.leaderEpoch + 1);
        assertThat(fixture.commit("orders", 0, 1)).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.log.lastEpoch()).isEqualTo(fixture.leaderEpoch + 1);

        fixture.coordinator.roles().elected(0, fixture.leaderEpoch + 3);
        assertThat(fixture.commit("orders", 0, 2)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void groupsBelongToPartitionsAsInKafka() {
        assertThat(CoordinatorTopic.partitionOf("a", 50)).isEqualTo(47);
        assertThat("billing".hashCode()).isEqualTo(-109_829_509);
        assertThat(CoordinatorTopic.partitionOf("billing", 50)).isEqualTo(9);
        assertThat(CoordinatorTopic.partitionOf("polygenelubricants", 50))
                .as("the smallest hash")
                .isZero();

        fixture.setTopic("__consumer_offsets", 50);
        assertThat(fixture.commit("orders", 0, 1)).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void listsAreFilteredByStateAndTypeInAnyCase() {
        ClassicClient.formGroup(member);
        fixture.send(GroupFixture.commitOf("orders", 0, 1).groupId("idle"));

        assertThat(list(List.of(" sTABLE "), List.of())).containsExactly(GroupFixture.GROUP);
        assertThat(list(List.of(), List.of("Classic"))).containsExactly(GroupFixture.GROUP, "idle");
        assertThat(list(List.of("Empty"), List.of("Consumer"))).isEmpty();
    }

    @Test
    void aWriteThatIsFencedBeforeNewsOfTheEpochWaitsForThatNews() {
        fixture.log.refuseWith(ErrorCode.FENCED_LEADER_EPOCH);
        var first = fixture.send(GroupFixture.commitOf("orders", 0, 1));
        var second = fixture.send(GroupFixture.commitOf("orders", 1, 2));
        fixture.log.refuseWith(null);
        fixture.coordinator.roles().elected(0, ++fixture.leaderEpoch);
        assertThat(List.of(now(first), now(second))).containsOnly(ErrorCode.NONE);

        fixture.log.refuseWith(ErrorCode.FENCED_LEADER_EPOCH);
        var deposed = fixture.send(GroupFixture.commitOf("orders", 0, 3));
        fixture.coordinator.roles().resigned(0, ++fixture.leaderEpoch);
        assertThat(now(deposed)).isEqualTo(ErrorCode.NOT_COORDINATOR);

        fixture.failOver();
        assertThat(fixture.committed()).containsExactly("orders-0@1", "orders-1@2");
    }

    private List<String> list(List<String> states, List<String> types) {
        return now(fixture.coordinator.listGroups(new ListGroupsRequest(states, types))).groups().stream()
                .map(ListGroupsResponse.Group::groupId)
                .toList();
    }
}
