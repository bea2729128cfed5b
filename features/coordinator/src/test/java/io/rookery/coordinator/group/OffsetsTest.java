package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetsTest {
    private final GroupFixture fixture = new GroupFixture(1);

    @Test
    void aCommitIsAnsweredAndSeenOnlyOnceItIsReplicated() {
        fixture.log.hold();
        var commit = fixture.send(GroupFixture.commitOf("orders", 0, 5));
        assertThat(commit).isNotDone();
        assertThat(fixture.committed()).isEmpty();

        fixture.log.replicate();

        assertThat(now(commit)).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.committed()).containsExactly("orders-0@5");
    }

    @Test
    void commitsThatArriveDuringAWriteShareTheNextBatchAndTheLastWins() {
        fixture.log.hold();
        var commits = LongStream.rangeClosed(1, 100)
                .mapToObj(offset -> fixture.send(GroupFixture.commitOf("orders", 0, 101 - offset)))
                .toList();

        fixture.log.replicate();
        fixture.simulation.runReady();

        assertThat(commits).allMatch(commit -> now(commit) == ErrorCode.NONE);
        assertThat(fixture.log.batches()).hasSize(2);
        assertThat(fixture.committed()).containsExactly("orders-0@1");
        fixture.failOver();
        assertThat(fixture.committed()).containsExactly("orders-0@1");
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_ENOUGH_REPLICAS, COORDINATOR_NOT_AVAILABLE",
        "NOT_ENOUGH_REPLICAS_AFTER_APPEND, COORDINATOR_NOT_AVAILABLE",
        "UNKNOWN_TOPIC_OR_PARTITION, COORDINATOR_NOT_AVAILABLE",
        "NOT_LEADER_OR_FOLLOWER, NOT_COORDINATOR",
        "KAFKA_STORAGE_ERROR, NOT_COORDINATOR",
        "REQUEST_TIMED_OUT, REQUEST_TIMED_OUT",
        "MESSAGE_TOO_LARGE, INVALID_COMMIT_OFFSET_SIZE",
        "RECORD_LIST_TOO_LARGE, INVALID_COMMIT_OFFSET_SIZE"
    })
    void aFailedCommitChangesNothing(ErrorCode fault, ErrorCode told) {
        fixture.commit("orders", 0, 5);
        fixture.log.refuseWith(fault);

        assertThat(fixture.commit("orders", 0, 6)).isEqualTo(told);
        assertThat(fixture.committed()).containsExactly("orders-0@5");
    }

    @Test
    void onlyCurrentMembersCommitForAGroupThatHasMembers() {
        var member = new ClassicClient(fixture);
        member.generation = 1;
        assertThat(member.commit(1)).as("no such group").isEqualTo(ErrorCode.ILLEGAL_GENERATION);
        ClassicClient.formGroup(member);
        assertThat(member.commit(5)).isEqualTo(ErrorCode.NONE);

        assertThat(fixture.commit("orders", 0, 6)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        member.generation++;
        assertThat(member.commit(7)).isEqualTo(ErrorCode.ILLEGAL_GENERATION);
        member.leave();
        assertThat(member.commit(8)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);

        assertThat(fixture.committed()).containsExactly("orders-0@5");
        assertThat(fixture.commit("orders", 0, 9)).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void badPartitionsAreRefusedOneByOne() {
        var partitions = List.of(
                new OffsetCommitRequest.Partition(0, 5, 3, -1, "0123456789"),
                new OffsetCommitRequest.Partition(1, 5, 3, -1, "0123456789x"),
                new OffsetCommitRequest.Partition(2, 6, -1, -1, null),
                new OffsetCommitRequest.Partition(4, 5, 3, -1, ""),
                new OffsetCommitRequest.Partition(-1, 5, 3, -1, ""));
        var request = OffsetCommitRequest.builder()
                .groupId(GroupFixture.GROUP)
                .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, partitions)));

        OffsetCommitResponse response = now(fixture.coordinator.offsetCommit(GroupFixture.client(9), request.build()));

        assertThat(response.topics().get(0).partitions())
                .extracting(OffsetCommitResponse.Partition::errorCode)
                .containsExactly(
                        ErrorCode.NONE,
                        ErrorCode.OFFSET_METADATA_TOO_LARGE,
                        ErrorCode.NONE,
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        fixture.failOver();
        assertThat(fixture.fetchAll().topics().get(0).partitions())
                .containsExactly(
                        new OffsetFetchResponse.Partition(0, 5, 3, "0123456789", ErrorCode.NONE),
                        new OffsetFetchResponse.Partition(2, 6, -1, "", ErrorCode.NONE));
    }

    @Test
    void aCommitWithNothingToStoreCreatesNoGroup() {
        assertThat(fixture.commit("unknown", 0, 5)).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);

        assertThat(fixture.list()).isEmpty();
        assertThat(fixture.log.batches()).isEmpty();
    }

    @Test
    void aBatchedFetchAnswersEachGroup() {
        fixture.commit("orders", 1, 5);
        var topics = List.of(new OffsetFetchRequest.Topic("orders", Uuid.ZERO, List.of(1)));
        var request = OffsetFetchRequest.builder()
                .groups(List.of(
                        new OffsetFetchRequest.Group(GroupFixture.GROUP, null, -1, topics),
                        new OffsetFetchRequest.Group("unknown", null, -1, topics)));

        OffsetFetchResponse response = now(fixture.coordinator.offsetFetch(GroupFixture.client(8), request.build()));

        assertThat(response.groups())
                .extracting(group -> group.topics().get(0).partitions().get(0).committedOffset())
                .containsExactly(5L, -1L);
    }

    @Test
    void anOldFetchGetsItsErrorForEachPartition() {
        fixture.elect();
        var request = OffsetFetchRequest.builder()
                .groupId(GroupFixture.GROUP)
                .topics(List.of(new OffsetFetchRequest.Topic("orders", Uuid.ZERO, List.of(1))));

        OffsetFetchResponse response = now(fixture.coordinator.offsetFetch(GroupFixture.client(1), request.build()));

        assertThat(response.topics().get(0).partitions().get(0).errorCode())
                .isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void aSmallCommitThatStandsForGigabytesOfKeysIsRefused() {
        var partitions = Collections.nCopies(100_000, new OffsetCommitRequest.Partition(0, 5, -1, -1, ""));
        var commit = OffsetCommitRequest.builder()
                .groupId("g".repeat(30_000))
                .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, partitions)));

        assertThat(now(fixture.send(commit))).isEqualTo(ErrorCode.INVALID_COMMIT_OFFSET_SIZE);
        assertThat(fixture.log.batches()).isEmpty();
    }

    @Test
    void aGroupThatIsNamedOverAndOverIsDescribedOnce() {
        var request = new DescribeGroupsRequest(Collections.nCopies(1000, GroupFixture.GROUP), false);

        assertThat(now(fixture.coordinator.describeGroups(request)).groups()).hasSize(1);
    }
}
