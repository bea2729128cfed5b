package io.rookery.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupRequest;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupMemoryTest {
    private final Rig rig = new Rig(1);

    @BeforeEach
    void leaveLittleRoom() {
        rig.maxBytes = 40_000;
        rig.setTopic("wide", 1000);
        rig.failOver();
    }

    @Test
    void aFloodOfGroupsIsRefusedWhileThoseThatExistGoOn() {
        var member = new ClassicClient(rig);
        ClassicClient.formGroup(member);

        assertThat(groupsThatFit("flood")).isBetween(40, 70);

        assertThat(member.commit(5)).isEqualTo(ErrorCode.NONE);
        ClassicClient.formGroup(member, new ClassicClient(rig));
        assertThat(rig.memberIds()).hasSize(2);
        assertThat(Rig.now(member.send(member.joinRequest().groupId("late").memberId("")))
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
    }

    @Test
    void atTheLimitOffsetsStillMoveOnButNoneIsAdded() {
        int stored = (int) IntStream.range(0, 1000)
                .takeWhile(partition -> rig.commit("wide", partition, 1) == ErrorCode.NONE)
                .count();

        assertThat(rig.commit("wide", stored, 1)).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(rig.commit("wide", 0, 2)).isEqualTo(ErrorCode.NONE);

        rig.maxBytes = 1000;
        rig.failOver();
        assertThat(rig.commit("wide", 1, 2)).isEqualTo(ErrorCode.NONE);
        assertThat(rig.committed()).hasSize(stored).contains("wide-0@2", "wide-1@2");
    }

    @Test
    void membersOfEitherProtocolCountWithWhatTheyBring() {
        var bulky = new ClassicClient(rig);
        JoinGroupRequest.Builder join = bulky.joinRequest()
                .groupId("bulky")
                .groupInstanceId("first")
                .protocols(List.of(new JoinGroupRequest.Protocol("range", Bytes.wrap(new byte[25_000]))));
        assertThat(Rig.now(bulky.send(join)).errorCode()).isEqualTo(ErrorCode.NONE);

        assertThat(Rig.now(bulky.send(join.groupInstanceId("second"))).errorCode())
                .isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        var consumer = new ConsumerClient(rig, "c");
        var refusal = Rig.now(consumer.send(consumer.fullRequest().subscribedTopicNames(List.of("t".repeat(20_000)))));
        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(refusal.errorMessage()).contains("rookery.max.group.bytes");
    }

    @Test
    void whatExpiresOrIsLedElsewhereGivesAllItsRoomBack() {
        int fitting = groupsThatFit("first");
        rig.coordinator.roles().resigned(0, ++rig.leaderEpoch);
        rig.coordinator.roles().elected(0, ++rig.leaderEpoch);
        rig.simulation.runFor(2 * Rig.RETENTION_MILLIS);
        ClassicClient.formGroup(new ClassicClient(rig));
        var consumer = new ConsumerClient(rig, "c");
        consumer.send(consumer.fullRequest().groupId("other"));
        rig.simulation.runFor(2 * Rig.RETENTION_MILLIS);

        assertThat(groupsThatFit("again")).isEqualTo(fitting);
    }

    private int groupsThatFit(String prefix) {
        return (int) IntStream.range(0, 1000)
                .takeWhile(index ->
                        Rig.now(rig.send(Rig.commitOf("orders", 0, 1).groupId(prefix + index))) == ErrorCode.NONE)
                .count();
    }
}
