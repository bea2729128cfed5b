package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.Rig.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.shard.Shards;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LeadershipTest {
    private final Rig rig = new Rig(1);
    private final ClassicClient member = new ClassicClient(rig);

    @Test
    void nothingIsServedUntilTheWholeLogIsLoaded() {
        ClassicClient.formGroup(member);
        LongStream.rangeClosed(1, 500).forEach(member::commit);

        rig.elect();

        assertThat(rig.fetchAll().errorCode()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(member.commit(1)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(member.join()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(rig.coordinator.listGroups(ListGroupsRequest.DEFAULT)).errorCode())
                .isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(member.sync()).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(member.heartbeat()).isEqualTo(ErrorCode.NONE);
        rig.simulation.runUntil(() -> rig.fetchAll().errorCode() == ErrorCode.NONE);
        assertThat(rig.committed()).containsExactly("orders-0@500");
    }

    @Test
    void aLogThatCannotBeReadIsNotServedUntilItCan() {
        rig.commit("orders", 0, 1);
        rig.commit("orders", 0, 2);
        ByteBuf last = rig.log.batches().get(1);
        int at = last.writerIndex() - 3;
        last.setByte(at, ~last.getByte(at));

        rig.failOver();
        assertThat(rig.fetchAll().errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        last.setByte(at, ~last.getByte(at));
        rig.simulation.runUntil(() -> rig.fetchAll().errorCode() == ErrorCode.NONE);
        assertThat(rig.committed()).containsExactly("orders-0@2");
    }

    @Test
    void resigningAnswersEverythingThatWaits() {
        ClassicClient.formGroup(member);
        var join = new ClassicClient(rig).join();
        rig.log.hold();
        var inFlight = rig.send(Rig.commitOf("orders", 0, 1).groupId("other"));
        var queued = rig.send(Rig.commitOf("orders", 0, 2).groupId("other"));

        rig.coordinator.roles().resigned(0, rig.leaderEpoch + 1);
        rig.log.replicate();

        assertThat(List.of(now(join).errorCode(), now(inFlight), now(queued), member.heartbeat()))
                .containsOnly(ErrorCode.NOT_COORDINATOR);
        assertThat(rig.list()).isEmpty();
    }

    @Test
    void lateNewsOfAnEarlierEpochIsIgnored() {
        rig.coordinator.roles().resigned(0, rig.leaderEpoch - 1);
        assertThat(rig.commit("orders", 0, 1)).isEqualTo(ErrorCode.NONE);

        rig.coordinator.roles().resigned(0, 7);
        rig.coordinator.roles().elected(0, 6);
        rig.simulation.runReady();
        assertThat(rig.commit("orders", 0, 2)).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void aLoadThatIsOvertakenByAResignationServesNothing() {
        rig.elect();
        rig.coordinator.roles().resigned(0, rig.leaderEpoch + 1);
        rig.simulation.runReady();

        assertThat(rig.fetchAll().errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void theNextEpochCarriesOnButALaterOneLoadsAgain() {
        rig.coordinator.roles().elected(0, rig.leaderEpoch + 1);
        assertThat(rig.commit("orders", 0, 1)).isEqualTo(ErrorCode.NONE);
        assertThat(rig.log.lastEpoch()).isEqualTo(rig.leaderEpoch + 1);

        rig.coordinator.roles().elected(0, rig.leaderEpoch + 3);
        assertThat(rig.commit("orders", 0, 2)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void groupsBelongToPartitionsAsInKafka() {
        assertThat(Shards.partitionOf("a", 50)).isEqualTo(47);
        assertThat("billing".hashCode()).isEqualTo(-109_829_509);
        assertThat(Shards.partitionOf("billing", 50)).isEqualTo(9);
        assertThat(Shards.partitionOf("polygenelubricants", 50))
                .as("the smallest hash")
                .isZero();

        rig.setTopic("__consumer_offsets", 50);
        assertThat(rig.commit("orders", 0, 1)).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void listsAreFilteredByStateAndTypeInAnyCase() {
        ClassicClient.formGroup(member);
        rig.send(Rig.commitOf("orders", 0, 1).groupId("idle"));

        assertThat(list(List.of(" sTABLE "), List.of())).containsExactly(Rig.GROUP);
        assertThat(list(List.of(), List.of("Classic"))).containsExactly(Rig.GROUP, "idle");
        assertThat(list(List.of("Empty"), List.of("Consumer"))).isEmpty();
    }

    @Test
    void aWriteThatIsFencedBeforeNewsOfTheEpochWaitsForThatNews() {
        rig.log.refuseWith(ErrorCode.FENCED_LEADER_EPOCH);
        var first = rig.send(Rig.commitOf("orders", 0, 1));
        var second = rig.send(Rig.commitOf("orders", 1, 2));
        rig.log.refuseWith(null);
        rig.coordinator.roles().elected(0, ++rig.leaderEpoch);
        assertThat(List.of(now(first), now(second))).containsOnly(ErrorCode.NONE);

        rig.log.refuseWith(ErrorCode.FENCED_LEADER_EPOCH);
        var deposed = rig.send(Rig.commitOf("orders", 0, 3));
        rig.coordinator.roles().resigned(0, ++rig.leaderEpoch);
        assertThat(now(deposed)).isEqualTo(ErrorCode.NOT_COORDINATOR);

        rig.failOver();
        assertThat(rig.committed()).containsExactly("orders-0@1", "orders-1@2");
    }

    private List<String> list(List<String> states, List<String> types) {
        return now(rig.coordinator.listGroups(new ListGroupsRequest(states, types))).groups().stream()
                .map(ListGroupsResponse.Group::groupId)
                .toList();
    }
}
