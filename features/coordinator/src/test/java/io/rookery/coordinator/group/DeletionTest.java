package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeletionTest {
    private final GroupFixture fixture = new GroupFixture(1);
    private final ClassicClient member = new ClassicClient(fixture);

    @BeforeEach
    void commitToTwoTopics() {
        fixture.setTopic("refunds", 1);
        fixture.commit("orders", 0, 5);
        fixture.commit("refunds", 0, 7);
    }

    @Test
    void onlyAnEmptyGroupIsDeleted() {
        ClassicClient.formGroup(member);
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        member.leave();

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        fixture.failOver();
        assertThat(fixture.state()).isEqualTo("Dead");
        assertThat(fixture.committed()).isEmpty();
    }

    @Test
    void aDeletionTakesInACommitThatIsOnItsWayAndHoldsOffLaterOnes() {
        fixture.log.hold();
        fixture.send(GroupFixture.commitOf("orders", 1, 6));
        var deleted = fixture.deleteGroup();
        assertThat(fixture.commit("orders", 2, 1)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(now(member.join()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        fixture.log.replicate();

        assertThat(now(deleted)).isEqualTo(ErrorCode.NONE);
        fixture.failOver();
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void aFailedDeletionLeavesTheGroupInUse() {
        fixture.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        fixture.log.refuseWith(null);

        assertThat(fixture.commit("orders", 0, 6)).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.committed()).containsExactly("orders-0@6", "refunds-0@7");
    }

    @Test
    void aLargeGroupIsDeletedInBatchesThatFit() {
        fixture.setTopic("wide", 50_000);
        var partitions = IntStream.range(0, 50_000)
                .mapToObj(index -> new OffsetCommitRequest.Partition(index, 1, -1, -1, ""))
                .toList();
        fixture.send(GroupFixture.commitOf("wide", 0, 0)
                .topics(List.of(new OffsetCommitRequest.Topic("wide", Uuid.ZERO, partitions))));
        int before = fixture.log.batches().size();

        assertThat(fixture.simulation.resultOf(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);

        assertThat(fixture.log.batches().stream().skip(before)).allMatch(batch -> batch.readableBytes() < 500_000);
        fixture.failOver();
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void offsetsAreDeletedUnlessTheirTopicIsSubscribedTo() {
        ClassicClient.formGroup(member);

        assertThat(deleteOffsets("orders", "refunds", "unknown").topics())
                .extracting(topic -> topic.partitions().get(0).errorCode())
                .containsExactly(
                        ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC, ErrorCode.NONE, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(fixture.committed()).containsExactly("orders-0@5");
        fixture.failOver();
        assertThat(fixture.committed()).containsExactly("orders-0@5");
    }

    @Test
    void offsetsOfAGroupWhoseTopicsAreUnknownStayUntilItIsEmpty() {
        member.protocolType = "connect";
        ClassicClient.formGroup(member);
        assertThat(deleteOffsets("refunds").errorCode()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);

        fixture.pass(2 * GroupFixture.RETENTION_MILLIS, member::heartbeat);
        assertThat(fixture.committed()).hasSize(2);

        member.leave();
        fixture.deleteGroup();
        assertThat(deleteOffsets("refunds").errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
    }

    @Test
    void aDeletedTopicsOffsetsGoEvenIfOneIsOnItsWay() {
        fixture.log.hold();
        fixture.send(GroupFixture.commitOf("orders", 1, 6));
        fixture.deleteTopic("orders");
        fixture.log.replicate();
        fixture.simulation.runReady();

        assertThat(fixture.committed()).containsExactly("refunds-0@7");
        fixture.failOver();
        assertThat(fixture.committed()).containsExactly("refunds-0@7");
    }

    @Test
    void aTopicThatIsDeletedDuringLoadingOrAnOutageLosesItsOffsetsLater() {
        fixture.elect();
        fixture.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        fixture.deleteTopic("orders");
        fixture.log.refuseWith(null);
        fixture.simulation.runFor(1);
        fixture.setTopic("orders", 2);
        fixture.commit("orders", 1, 1);

        fixture.simulation.runFor(10_000);

        assertThat(fixture.committed()).containsExactly("orders-1@1", "refunds-0@7");
    }

    @Test
    void offsetsWithoutMembersExpireOneByOneAndTheGroupGoesWithTheLast() {
        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS - 1);
        fixture.commit("orders", 0, 6);
        fixture.simulation.runFor(1);
        assertThat(fixture.committed()).containsExactly("orders-0@6");

        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS);
        assertThat(fixture.list()).isEmpty();
        fixture.failOver();
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void subscribedOffsetsAgeOnlyFromWhenTheGroupEmpties() {
        ClassicClient.formGroup(member);
        fixture.pass(2 * GroupFixture.RETENTION_MILLIS, member::heartbeat);
        assertThat(fixture.committed()).containsExactly("orders-0@5");

        member.leave();
        fixture.failOver();
        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS - 1);
        assertThat(fixture.committed()).containsExactly("orders-0@5");
        fixture.simulation.runFor(1);
        fixture.failOver();
        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void anOldClientsOwnRetentionCounts() {
        fixture.send(GroupFixture.commitOf("orders", 0, 6).retentionTimeMs(1000));
        fixture.send(GroupFixture.commitOf("refunds", 0, 8).retentionTimeMs(Long.MAX_VALUE));
        fixture.failOver();

        fixture.simulation.runFor(GroupFixture.RETENTION_CHECK_MILLIS);
        assertThat(fixture.committed()).containsExactly("refunds-0@8");
        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS);
        assertThat(fixture.committed()).containsExactly("refunds-0@8");
    }

    @Test
    void expiryDoesNotBuryACommitThatIsOnItsWay() {
        fixture.simulation.runFor(GroupFixture.RETENTION_MILLIS - 1);
        fixture.log.hold();
        fixture.send(GroupFixture.commitOf("refunds", 0, 8));
        fixture.simulation.runFor(1);
        fixture.send(GroupFixture.commitOf("orders", 0, 6));
        fixture.log.replicate();
        fixture.simulation.runReady();

        fixture.failOver();
        assertThat(fixture.committed()).containsExactly("orders-0@6", "refunds-0@8");
    }

    @Test
    void aCommitThatTimedOutDoesNotOutliveItsGroup() {
        commitAndTimeOut("orders", 1);

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);
        fixture.failOver();

        assertThat(fixture.list()).isEmpty();
    }

    @Test
    void aCommitThatTimedOutDoesNotOutliveItsTopic() {
        commitAndTimeOut("orders", 1);

        fixture.deleteTopic("orders");
        fixture.failOver();

        assertThat(fixture.committed()).containsExactly("refunds-0@7");
    }

    @Test
    void anOffsetThatIsNamedOverAndOverGetsOneTombstone() {
        long endOffset = fixture.log.endOffset();

        deleteOffsets("orders", "orders", "orders");

        assertThat(fixture.log.endOffset()).isEqualTo(endOffset + 1);
    }

    private void commitAndTimeOut(String topic, int partition) {
        fixture.log.hold();
        var commit = fixture.send(GroupFixture.commitOf(topic, partition, 6));
        fixture.log.timeOut();
        assertThat(now(commit)).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
    }

    private OffsetDeleteResponse deleteOffsets(String... topics) {
        var asked = Stream.of(topics)
                .map(name -> new OffsetDeleteRequest.Topic(name, List.of(new OffsetDeleteRequest.Partition(0))))
                .toList();
        return now(fixture.coordinator.offsetDelete(new OffsetDeleteRequest(GroupFixture.GROUP, asked)));
    }
}
