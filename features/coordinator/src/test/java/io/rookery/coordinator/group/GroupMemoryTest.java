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
    private final GroupFixture fixture = new GroupFixture(1);

    @BeforeEach
    void leaveLittleRoom() {
        fixture.maxBytes = 40_000;
        fixture.setTopic("wide", 1000);
        fixture.failOver();
    }

    @Test
    void aFloodOfGroupsIsRefusedWhileThoseThatExistGoOn() {
        var member = new ClassicClient(fixture);
        ClassicClient.formGroup(member);

        assertThat(groupsThatFit("flood")).isBetween(40, 70);

        assertThat(member.commit(5)).isEqualTo(ErrorCode.NONE);
        ClassicClient.formGroup(member, new ClassicClient(fixture));
        assertThat(fixture.memberIds()).hasSize(2);
        assertThat(GroupFixture.now(
                                member.send(member.joinRequest().groupId("late").memberId("")))
                        .errorCode())
                .isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
    }

    @Test
    void atTheLimitOffsetsStillMoveOnButNoneIsAdded() {
        int stored = (int) IntStream.range(0, 1000)
                .takeWhile(partition -> fixture.commit("wide", partition, 1) == ErrorCode.NONE)
                .count();

        assertThat(fixture.commit("wide", stored, 1)).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(fixture.commit("wide", 0, 2)).isEqualTo(ErrorCode.NONE);

        fixture.maxBytes = 1000;
        fixture.failOver();
        assertThat(fixture.commit("wide", 1, 2)).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.committed()).hasSize(stored).contains("wide-0@2", "wide-1@2");
    }

    @Test
    void membersOfEitherProtocolCountWithWhatTheyBring() {
        var bulky = new ClassicClient(fixture);
        JoinGroupRequest.Builder join = bulky.joinRequest()
                .groupId("bulky")
                .groupInstanceId("first")
                .protocols(List.of(new JoinGroupRequest.Protocol("range", Bytes.wrap(new byte[25_000]))));
        assertThat(GroupFixture.now(bulky.send(join)).errorCode()).isEqualTo(ErrorCode.NONE);

        assertThat(GroupFixture.now(bulky.send(join.groupInstanceId("second"))).errorCode())
                .isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        var consumer = new ConsumerClient(fixture, "c");
        var refusal = GroupFixture.now(
                consumer.send(consumer.fullRequest().subscribedTopicNames(List.of("t".repeat(20_000)))));
        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        assertThat(refusal.errorMessage()).contains("rookery.max.group.bytes");
    }

    @Test
    void whatExpiresOrIsLedElsewhereGivesAllItsRoomBack() {
        int fitting = groupsThatFit("first");
        fixture.coordinator.roles().resigned(0, ++fixture.leaderEpoch);
        fixture.coordinator.roles().elected(0, ++fixture.leaderEpoch);
        fixture.simulation.runFor(2 * GroupFixture.RETENTION_MILLIS);
        ClassicClient.formGroup(new ClassicClient(fixture));
        var consumer = new ConsumerClient(fixture, "c");
        consumer.send(consumer.fullRequest().groupId("other"));
        fixture.simulation.runFor(2 * GroupFixture.RETENTION_MILLIS);

        assertThat(groupsThatFit("again")).isEqualTo(fitting);
    }

    private int groupsThatFit(String prefix) {
        return (int) IntStream.range(0, 1000)
                .takeWhile(index -> GroupFixture.now(fixture.send(
                                GroupFixture.commitOf("orders", 0, 1).groupId(prefix + index)))
                        == ErrorCode.NONE)
                .count();
    }
}
