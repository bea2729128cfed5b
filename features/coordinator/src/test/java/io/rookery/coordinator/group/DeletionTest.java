package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.Rig.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeletionTest {
    private final Rig rig = new Rig(1);
    private final ClassicClient member = new ClassicClient(rig);

    @BeforeEach
    void commitToTwoTopics() {
        rig.setTopic("refunds", 1);
        rig.commit("orders", 0, 5);
        rig.commit("refunds", 0, 7);
    }

    @Test
    void onlyAnEmptyGroupIsDeleted() {
        ClassicClient.formGroup(member);
        assertThat(now(rig.deleteGroup())).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        member.leave();

        assertThat(now(rig.deleteGroup())).isEqualTo(ErrorCode.NONE);

        assertThat(now(rig.deleteGroup())).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        rig.failOver();
        assertThat(rig.state()).isEqualTo("Dead");
        assertThat(rig.committed()).isEmpty();
    }

    @Test
    void aDeletionTakesInACommitThatIsOnItsWayAndHoldsOffLaterOnes() {
        rig.log.hold();
        rig.send(Rig.commitOf("orders", 1, 6));
        var deleted = rig.deleteGroup();
        assertThat(rig.commit("orders", 2, 1)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(now(member.join()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        rig.log.replicate();

        assertThat(now(deleted)).isEqualTo(ErrorCode.NONE);
        rig.failOver();
        assertThat(rig.list()).isEmpty();
    }

    @Test
    void aFailedDeletionLeavesTheGroupInUse() {
        rig.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(now(rig.deleteGroup())).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        rig.log.refuseWith(null);

        assertThat(rig.commit("orders", 0, 6)).isEqualTo(ErrorCode.NONE);
        assertThat(rig.committed()).containsExactly("orders-0@6", "refunds-0@7");
    }

    @Test
    void aLargeGroupIsDeletedInBatchesThatFit() {
        rig.setTopic("wide", 50_000);
        var partitions = IntStream.range(0, 50_000)
                .mapToObj(index -> new OffsetCommitRequest.Partition(index, 1, -1, -1, ""))
                .toList();
        rig.send(Rig.commitOf("wide", 0, 0).topics(List.of(new OffsetCommitRequest.Topic("wide", partitions))));
        int before = rig.log.batches().size();

        assertThat(rig.simulation.resultOf(rig.deleteGroup())).isEqualTo(ErrorCode.NONE);

        assertThat(rig.log.batches().stream().skip(before)).allMatch(batch -> batch.readableBytes() < 500_000);
        rig.failOver();
        assertThat(rig.list()).isEmpty();
    }

    @Test
    void offsetsAreDeletedUnlessTheirTopicIsSubscribedTo() {
        ClassicClient.formGroup(member);

        assertThat(deleteOffsets("orders", "refunds", "unknown").topics())
                .extracting(topic -> topic.partitions().get(0).errorCode())
                .containsExactly(
                        ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC, ErrorCode.NONE, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(rig.committed()).containsExactly("orders-0@5");
        rig.failOver();
        assertThat(rig.committed()).containsExactly("orders-0@5");
    }

    @Test
    void offsetsOfAGroupWhoseTopicsAreUnknownStayUntilItIsEmpty() {
        member.protocolType = "connect";
        ClassicClient.formGroup(member);
        assertThat(deleteOffsets("refunds").errorCode()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);

        rig.pass(2 * Rig.RETENTION_MILLIS, member::heartbeat);
        assertThat(rig.committed()).hasSize(2);

        member.leave();
        rig.deleteGroup();
        assertThat(deleteOffsets("refunds").errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
    }

    @Test
    void aDeletedTopicsOffsetsGoEvenIfOneIsOnItsWay() {
        rig.log.hold();
        rig.send(Rig.commitOf("orders", 1, 6));
        rig.deleteTopic("orders");
        rig.log.replicate();
        rig.simulation.runReady();

        assertThat(rig.committed()).containsExactly("refunds-0@7");
        rig.failOver();
        assertThat(rig.committed()).containsExactly("refunds-0@7");
    }

    @Test
    void aTopicThatIsDeletedDuringLoadingOrAnOutageLosesItsOffsetsLater() {
        rig.elect();
        rig.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        rig.deleteTopic("orders");
        rig.log.refuseWith(null);
        rig.simulation.runFor(1);
        rig.setTopic("orders", 2);
        rig.commit("orders", 1, 1);

        rig.simulation.runFor(10_000);

        assertThat(rig.committed()).containsExactly("orders-1@1", "refunds-0@7");
    }

    @Test
    void offsetsWithoutMembersExpireOneByOneAndTheGroupGoesWithTheLast() {
        rig.simulation.runFor(Rig.RETENTION_MILLIS - 1);
        rig.commit("orders", 0, 6);
        rig.simulation.runFor(1);
        assertThat(rig.committed()).containsExactly("orders-0@6");

        rig.simulation.runFor(Rig.RETENTION_MILLIS);
        assertThat(rig.list()).isEmpty();
        rig.failOver();
        assertThat(rig.list()).isEmpty();
    }

    @Test
    void subscribedOffsetsAgeOnlyFromWhenTheGroupEmpties() {
        ClassicClient.formGroup(member);
        rig.pass(2 * Rig.RETENTION_MILLIS, member::heartbeat);
        assertThat(rig.committed()).containsExactly("orders-0@5");

        member.leave();
        rig.failOver();
        rig.simulation.runFor(Rig.RETENTION_MILLIS - 1);
        assertThat(rig.committed()).containsExactly("orders-0@5");
        rig.simulation.runFor(1);
        rig.failOver();
        assertThat(rig.list()).isEmpty();
    }

    @Test
    void anOldClientsOwnRetentionCounts() {
        rig.send(Rig.commitOf("orders", 0, 6).retentionTimeMs(1000));
        rig.send(Rig.commitOf("refunds", 0, 8).retentionTimeMs(Long.MAX_VALUE));
        rig.failOver();

        rig.simulation.runFor(Rig.RETENTION_CHECK_MILLIS);
        assertThat(rig.committed()).containsExactly("refunds-0@8");
        rig.simulation.runFor(Rig.RETENTION_MILLIS);
        assertThat(rig.committed()).containsExactly("refunds-0@8");
    }

    @Test
    void expiryDoesNotBuryACommitThatIsOnItsWay() {
        rig.simulation.runFor(Rig.RETENTION_MILLIS - 1);
        rig.log.hold();
        rig.send(Rig.commitOf("refunds", 0, 8));
        rig.simulation.runFor(1);
        rig.send(Rig.commitOf("orders", 0, 6));
        rig.log.replicate();
        rig.simulation.runReady();

        rig.failOver();
        assertThat(rig.committed()).containsExactly("orders-0@6", "refunds-0@8");
    }

    @Test
    void aCommitThatTimedOutDoesNotOutliveItsGroup() {
        commitAndTimeOut("orders", 1);

        assertThat(now(rig.deleteGroup())).isEqualTo(ErrorCode.NONE);
        rig.failOver();

        assertThat(rig.list()).isEmpty();
    }

    @Test
    void aCommitThatTimedOutDoesNotOutliveItsTopic() {
        commitAndTimeOut("orders", 1);

        rig.deleteTopic("orders");
        rig.failOver();

        assertThat(rig.committed()).containsExactly("refunds-0@7");
    }

    @Test
    void anOffsetThatIsNamedOverAndOverGetsOneTombstone() {
        long endOffset = rig.log.endOffset();

        deleteOffsets("orders", "orders", "orders");

        assertThat(rig.log.endOffset()).isEqualTo(endOffset + 1);
    }

    private void commitAndTimeOut(String topic, int partition) {
        rig.log.hold();
        var commit = rig.send(Rig.commitOf(topic, partition, 6));
        rig.log.timeOut();
        assertThat(now(commit)).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
    }

    private OffsetDeleteResponse deleteOffsets(String... topics) {
        var asked = Stream.of(topics)
                .map(name -> new OffsetDeleteRequest.Topic(name, List.of(new OffsetDeleteRequest.Partition(0))))
                .toList();
        return now(rig.coordinator.offsetDelete(new OffsetDeleteRequest(Rig.GROUP, asked)));
    }
}
