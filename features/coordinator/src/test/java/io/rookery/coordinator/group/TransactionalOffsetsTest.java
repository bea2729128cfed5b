package io.rookery.coordinator.group;

import static io.rookery.coordinator.group.GroupFixture.now;
import static io.rookery.protocol.ErrorCode.INVALID_TXN_STATE;
import static io.rookery.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.records.Marker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class TransactionalOffsetsTest {
    private static final TransactionCheck COVERED = () -> completedFuture(NONE);
    private static final String UNSTABLE = "UNSTABLE_OFFSET_COMMIT@-1";

    private final GroupFixture fixture = new GroupFixture(1);

    @Test
    void anOffsetIsUnstableFromItsAppendUntilItsMarkerIsReplicated() {
        fixture.commit("orders", 0, 5);
        fixture.log.hold();
        var commit = send(commitOf(1, 9), COVERED);
        assertThat(stable()).isEqualTo(UNSTABLE);
        fixture.log.replicate();
        assertThat(now(commit)).isEqualTo(NONE);

        fixture.failOver();
        assertThat(stable()).isEqualTo(UNSTABLE);
        assertThat(fixture.committed()).containsExactly("orders-0@5");

        fixture.log.hold();
        var marker = end(1, true);
        assertThat(stable()).isEqualTo(UNSTABLE);
        fixture.log.replicate();
        assertThat(now(marker)).isEqualTo(NONE);
        assertSettledAt(9);
    }

    @Test
    void atTheLimitOnMemoryAnOffsetMovesOnButNoneIsAdded() {
        fixture.send(GroupFixture.commitOf("orders", 0, 1).groupId("other"));
        fixture.maxBytes = 1;
        fixture.failOver();
        assertThat(now(send(commitOf(1, 9), COVERED))).isEqualTo(ErrorCode.POLICY_VIOLATION);

        fixture.maxBytes = Long.MAX_VALUE;
        fixture.failOver();
        fixture.commit("orders", 0, 5);
        fixture.maxBytes = 1;
        fixture.failOver();
        assertThat(now(send(commitOf(1, 9), COVERED))).isEqualTo(NONE);
    }

    @Test
    void anAbortLeavesTheOldOffset() {
        fixture.commit("orders", 0, 5);
        send(commitOf(1, 9), COVERED);

        end(1, false);

        assertSettledAt(5);
    }

    @Test
    void theLaterPositionInTheLogWinsWhicheverTransactionEndsLast() {
        send(commitOf(1, 10), COVERED);
        send(commitOf(2, 20), COVERED);
        end(2, true);
        end(1, true);
        assertSettledAt(20);

        send(commitOf(1, 30), COVERED);
        fixture.commit("orders", 0, 40);
        end(1, true);
        assertSettledAt(40);
    }

    @Test
    void aCommitThatAMarkerOvertookDuringItsCheckIsCheckedAgain() {
        var stale = new CompletableFuture<ErrorCode>();
        var verdicts = List.of(stale, completedFuture(INVALID_TXN_STATE)).iterator();
        var delayed = send(commitOf(1, 9), verdicts::next);

        end(1, false);
        stale.complete(NONE);

        assertThat(now(delayed)).isEqualTo(INVALID_TXN_STATE);
        assertSettledAt(-1);
    }

    @Test
    void onlyATransactionsFirstCommitIsChecked() {
        TransactionCheck refusing = () -> completedFuture(INVALID_TXN_STATE);
        send(commitOf(1, 8), COVERED);
        assertThat(now(send(commitOf(1, 9), refusing))).isEqualTo(NONE);

        end(1, true);

        assertThat(now(send(commitOf(1, 10), refusing))).isEqualTo(INVALID_TXN_STATE);
        assertSettledAt(9);
    }

    @Test
    void aClassicMemberThatLosesItsGenerationDuringTheCheckIsRefused() {
        var owner = new ClassicClient(fixture);
        ClassicClient.formGroup(owner);
        var verdict = new CompletableFuture<ErrorCode>();
        var commit = send(commitOf(1, 9).memberId(owner.id).generationId(owner.generation), () -> verdict);

        new ClassicClient(fixture).asStatic("newcomer").join();
        owner.join();
        verdict.complete(NONE);

        assertThat(now(commit)).isEqualTo(ErrorCode.ILLEGAL_GENERATION);
        assertThat(stable()).isEqualTo("NONE@-1");
        assertThat(now(send(commitOf(1, 9).memberId("gone").generationId(owner.generation), COVERED)))
                .isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(now(send(commitOf(1, 9).memberId(owner.id).generationId(owner.generation), COVERED)))
                .isEqualTo(NONE);
        assertThat(now(send(commitOf(1, 9), COVERED)))
                .as("old clients name no member")
                .isEqualTo(NONE);
    }

    @Test
    void aConsumerProtocolMemberNeedsItsEpoch() {
        var member = new ConsumerClient(fixture, "a");
        member.heartbeat();

        assertThat(now(send(commitOf(1, 9).memberId("a").generationId(member.epoch + 1), COVERED)))
                .isEqualTo(ErrorCode.ILLEGAL_GENERATION);
        assertThat(now(send(commitOf(1, 9).memberId("a").generationId(member.epoch), COVERED)))
                .isEqualTo(NONE);
    }

    @Test
    void nothingExpiresUnderAnOpenTransaction() {
        fixture.commit("orders", 0, 5);
        fixture.commit("orders", 1, 5);
        send(commitOf(1, 9), COVERED);

        fixture.simulation.runFor(2 * GroupFixture.RETENTION_MILLIS);
        assertThat(fixture.committed()).containsExactly("orders-0@5");

        end(1, true);
        assertSettledAt(9);
    }

    @Test
    void aCommitDoesNotBringBackADeletedGroupOrTopic() {
        send(commitOf(1, 9), COVERED);
        assertThat(now(fixture.deleteGroup())).isEqualTo(NONE);
        end(1, true);
        assertThat(fixture.list()).isEmpty();

        send(commitOf(1, 9), COVERED);
        fixture.deleteTopic("orders");
        end(1, true);
        assertSettledAt(-1);
    }

    private void assertSettledAt(long offset) {
        assertThat(stable()).isEqualTo("NONE@" + offset);
        fixture.failOver();
        assertThat(stable()).as("once loaded").isEqualTo("NONE@" + offset);
    }

    private static TxnOffsetCommitRequest.Builder commitOf(long producerId, long offset) {
        var position = new TxnOffsetCommitRequest.Partition(0, offset, -1, "");
        return TxnOffsetCommitRequest.builder()
                .transactionalId("till")
                .groupId(GroupFixture.GROUP)
                .producerId(producerId)
                .topics(List.of(new TxnOffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(position))));
    }

    private CompletableFuture<ErrorCode> send(TxnOffsetCommitRequest.Builder commit, TransactionCheck check) {
        return fixture.coordinator
                .txnOffsetCommit(commit.build(), check)
                .thenApply(
                        response -> response.topics().get(0).partitions().get(0).errorCode())
                .toCompletableFuture();
    }

    private CompletionStage<ErrorCode> end(long producerId, boolean commit) {
        return fixture.coordinator.writeMarker(0, new Marker(producerId, (short) 0, 0, commit), false);
    }

    private String stable() {
        var request = OffsetFetchRequest.builder()
                .groupId(GroupFixture.GROUP)
                .topics(List.of(new OffsetFetchRequest.Topic("orders", Uuid.ZERO, List.of(0))))
                .requireStable(true);
        var answer = now(fixture.coordinator.offsetFetch(GroupFixture.client(7), request.build()))
                .topics()
                .get(0)
                .partitions()
                .get(0);
        return answer.errorCode() + "@" + answer.committedOffset();
    }
}
