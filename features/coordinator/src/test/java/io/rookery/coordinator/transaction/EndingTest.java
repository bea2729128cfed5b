package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.TransactionFixture.VERSION_1;
import static io.rookery.coordinator.transaction.TransactionFixture.VERSION_2;
import static io.rookery.coordinator.transaction.TransactionFixture.now;
import static io.rookery.coordinator.transaction.TransactionFixture.producer;
import static io.rookery.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.rookery.protocol.ErrorCode.INVALID_TXN_STATE;
import static io.rookery.protocol.ErrorCode.NONE;
import static io.rookery.protocol.ErrorCode.NOT_COORDINATOR;
import static io.rookery.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.records.Marker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EndingTest {
    private final TransactionFixture fixture = new TransactionFixture();
    private final ProducerIdAndEpoch first = fixture.start();

    @Test
    void noMarkerLeavesAndNobodyIsAnsweredBeforeTheDecisionIsReplicated() {
        fixture.add(first, 2, 0);
        fixture.log.hold();

        var commit = fixture.end(first, true, VERSION_1);
        assertThat(commit).isNotDone();
        assertThat(fixture.sent).isEmpty();

        fixture.log.replicate();
        assertThat(now(commit).error()).isEqualTo(NONE);
        assertThat(fixture.last().marker()).isEqualTo(new Marker(100, (short) 0, fixture.leaderEpoch, true));
        assertThat(fixture.last().partitions()).hasToString("[orders-0, orders-2]");
        assertThat(fixture.status()).isEqualTo("PrepareCommit");
    }

    @Test
    void theNextCoordinatorSendsTheMarkersAgainAndTheOldOneStops() {
        fixture.add(first, 0);
        fixture.end(first, true, VERSION_1);

        fixture.failOver();

        assertThat(fixture.sent.get(0).done()).isCancelled();
        assertThat(fixture.last().marker()).isEqualTo(new Marker(100, (short) 0, 2, true));
        assertThat(now(fixture.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
        assertThat(now(fixture.end(first, false, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);

        fixture.acknowledgeMarkers();
        fixture.simulation.runFor(200);
        fixture.failOver();
        assertThat(fixture.status()).isEqualTo("CompleteCommit");
        assertThat(fixture.sent).hasSize(2);
    }

    @Test
    void aRequestIsHeldWhileMarkersAreWrittenAndRefusedOnlyAfterASecond() {
        fixture.add(first, 0);
        fixture.end(first, true, VERSION_1);

        var impatient = fixture.add(first, 1);
        fixture.simulation.runFor(990);
        var patient = fixture.add(first, 1);
        assertThat(impatient).isNotDone();
        fixture.simulation.runFor(20);
        assertThat(now(impatient)).containsExactly(CONCURRENT_TRANSACTIONS);

        fixture.acknowledgeMarkers();
        assertThat(now(patient)).containsExactly(NONE);
        assertThat(fixture.describe().topics())
                .containsExactly(new DescribeTransactionsResponse.Topic("orders", List.of(1)));
    }

    @Test
    void aHeldRequestHearsOfAChangeOfCoordinator() {
        fixture.add(first, 0);
        fixture.end(first, true, VERSION_1);
        var held = fixture.add(first, 1);

        fixture.failOver();

        assertThat(now(held)).containsExactly(NOT_COORDINATOR);
    }

    @Test
    void aBusyProducersAdditionsShareBatchesAndItsCompletionsNeedNone() {
        fixture.ask(first, false, 0);
        ProducerIdAndEpoch second = now(fixture.end(first, true, VERSION_2)).producer();
        int before = fixture.log.batches().size();
        fixture.log.hold();

        var additions = Stream.of(0, 1, 2, 3, 3)
                .map(partition -> fixture.ask(second, false, partition))
                .toList();
        fixture.acknowledgeMarkers();
        assertThat(additions).noneMatch(CompletableFuture::isDone);
        fixture.log.replicate();
        fixture.simulation.runFor(500);

        assertThat(additions).map(TransactionFixture::now).containsOnly(NONE);
        assertThat(fixture.log.batches()).hasSize(before + 2);
        fixture.failOver();
        assertThat(fixture.describe().topics().get(0).partitions()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aDecisionThatWasNotReplicatedSendsNothingAndCanBeAskedForAgain() {
        fixture.add(first, 0);
        fixture.log.hold();
        var commit = fixture.end(first, true, VERSION_1);

        fixture.log.timeOut();

        assertThat(now(commit).error()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(fixture.sent).isEmpty();
        assertThat(now(fixture.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
    }

    @Test
    void inVersion1AnAdditionOfNothingBeginsATransactionThatCanBeCommitted() {
        now(fixture.add(first));

        assertThat(now(fixture.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
    }

    @Test
    void inVersion2AnEndIsRepeatedSafelyUntilTheNextTransactionBegins() {
        fixture.ask(first, false, 0);
        var granted = new TransactionFixture.Answer(NONE, producer(100, 1));
        assertThat(now(fixture.end(first, true, VERSION_2))).isEqualTo(granted);
        assertThat(fixture.last().marker().producerEpoch()).isEqualTo((short) 1);

        fixture.failOver();
        assertThat(fixture.last().raisesEpoch()).isTrue();
        assertThat(now(fixture.end(first, true, VERSION_2))).isEqualTo(granted);
        fixture.acknowledgeMarkers();
        assertThat(now(fixture.end(first, true, VERSION_2))).isEqualTo(granted);
        assertThat(now(fixture.end(first, false, VERSION_2)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(fixture.ask(first, false, 1))).as("a delayed write").isEqualTo(PRODUCER_FENCED);

        fixture.ask(granted.producer(), false, 0);
        assertThat(now(fixture.end(first, true, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(fixture.status()).isEqualTo("Ongoing");
    }

    @Test
    void inVersion2AnEmptyTransactionCanBeAbortedButNotCommitted() {
        assertThat(now(fixture.end(first, true, VERSION_2)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(fixture.end(first, false, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);

        assertThat(now(fixture.end(first, false, VERSION_2)))
                .isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 1)));
        assertThat(fixture.last().partitions()).isEmpty();
    }

    @Test
    void inVersion2TheLastEpochEndsUnderTheOldIdAndLeadsToANewOne() {
        ProducerIdAndEpoch worn = producer(7, Short.MAX_VALUE - 1);
        fixture.loadWith(worn);
        fixture.ask(worn, false, 0);

        var commit = fixture.end(worn, true, VERSION_2);
        assertThat(fixture.last().marker()).isEqualTo(new Marker(7, Short.MAX_VALUE, 2, true));
        fixture.acknowledgeMarkers();

        var granted = new TransactionFixture.Answer(NONE, producer(101, 0));
        assertThat(now(commit)).isEqualTo(granted);
        fixture.failOver();
        assertThat(now(fixture.end(worn, true, VERSION_2))).isEqualTo(granted);
        assertThat(now(fixture.ask(granted.producer(), false, 0))).isEqualTo(NONE);
    }

    @Test
    void aWriteIsVerifiedOnlyWhileItsPartitionIsInAnUndecidedTransaction() {
        fixture.add(first, 0);
        assertThat(now(fixture.ask(first, true, 0))).isEqualTo(NONE);
        assertThat(now(fixture.ask(first, true, 1))).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);

        fixture.log.hold();
        fixture.end(first, false, VERSION_1);
        var late = fixture.ask(first, true, 0);
        fixture.log.replicate();
        fixture.acknowledgeMarkers();

        assertThat(now(late)).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);
    }

    @Test
    void aTransactionIsAbortedAtItsTimeOutAlsoByTheNextCoordinator() {
        fixture.ask(first, false, 0);
        fixture.simulation.runFor(TransactionFixture.TIMEOUT_MILLIS - 500);
        fixture.ask(first, false, 1);
        fixture.failOver();
        assertThat(fixture.coordinator.oldestOpenMillis()).isEqualTo(TransactionFixture.TIMEOUT_MILLIS - 500);
        assertThat(fixture.sent).isEmpty();

        fixture.simulation.runFor(1100);
        assertThat(fixture.last().marker()).isEqualTo(new Marker(100, (short) 1, 2, false));
        fixture.acknowledgeMarkers();

        assertThat(fixture.coordinator.oldestOpenMillis()).isZero();
        assertThat(now(fixture.end(first, true, VERSION_1)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(fixture.end(first, true, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(fixture.end(first, false, VERSION_2)))
                .isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 1)));
        assertThat(now(fixture.init(first))).isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 2)));
    }
}
