package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.Rig.VERSION_1;
import static io.rookery.coordinator.transaction.Rig.VERSION_2;
import static io.rookery.coordinator.transaction.Rig.now;
import static io.rookery.coordinator.transaction.Rig.producer;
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
    private final Rig rig = new Rig();
    private final ProducerIdAndEpoch first = rig.start();

    @Test
    void noMarkerLeavesAndNobodyIsAnsweredBeforeTheDecisionIsReplicated() {
        rig.add(first, 2, 0);
        rig.log.hold();

        var commit = rig.end(first, true, VERSION_1);
        assertThat(commit).isNotDone();
        assertThat(rig.sent).isEmpty();

        rig.log.replicate();
        assertThat(now(commit).error()).isEqualTo(NONE);
        assertThat(rig.last().marker()).isEqualTo(new Marker(100, (short) 0, rig.leaderEpoch, true));
        assertThat(rig.last().partitions()).hasToString("[orders-0, orders-2]");
        assertThat(rig.status()).isEqualTo("PrepareCommit");
    }

    @Test
    void theNextCoordinatorSendsTheMarkersAgainAndTheOldOneStops() {
        rig.add(first, 0);
        rig.end(first, true, VERSION_1);

        rig.failOver();

        assertThat(rig.sent.get(0).done()).isCancelled();
        assertThat(rig.last().marker()).isEqualTo(new Marker(100, (short) 0, 2, true));
        assertThat(now(rig.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
        assertThat(now(rig.end(first, false, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);

        rig.acknowledgeMarkers();
        rig.simulation.runFor(200);
        rig.failOver();
        assertThat(rig.status()).isEqualTo("CompleteCommit");
        assertThat(rig.sent).hasSize(2);
    }

    @Test
    void aRequestIsHeldWhileMarkersAreWrittenAndRefusedOnlyAfterASecond() {
        rig.add(first, 0);
        rig.end(first, true, VERSION_1);

        var impatient = rig.add(first, 1);
        rig.simulation.runFor(990);
        var patient = rig.add(first, 1);
        assertThat(impatient).isNotDone();
        rig.simulation.runFor(20);
        assertThat(now(impatient)).containsExactly(CONCURRENT_TRANSACTIONS);

        rig.acknowledgeMarkers();
        assertThat(now(patient)).containsExactly(NONE);
        assertThat(rig.describe().topics())
                .containsExactly(new DescribeTransactionsResponse.Topic("orders", List.of(1)));
    }

    @Test
    void aHeldRequestHearsOfAChangeOfCoordinator() {
        rig.add(first, 0);
        rig.end(first, true, VERSION_1);
        var held = rig.add(first, 1);

        rig.failOver();

        assertThat(now(held)).containsExactly(NOT_COORDINATOR);
    }

    @Test
    void aBusyProducersAdditionsShareBatchesAndItsCompletionsNeedNone() {
        rig.ask(first, false, 0);
        ProducerIdAndEpoch second = now(rig.end(first, true, VERSION_2)).producer();
        int before = rig.log.batches().size();
        rig.log.hold();

        var additions = Stream.of(0, 1, 2, 3, 3)
                .map(partition -> rig.ask(second, false, partition))
                .toList();
        rig.acknowledgeMarkers();
        assertThat(additions).noneMatch(CompletableFuture::isDone);
        rig.log.replicate();
        rig.simulation.runFor(500);

        assertThat(additions).map(Rig::now).containsOnly(NONE);
        assertThat(rig.log.batches()).hasSize(before + 2);
        rig.failOver();
        assertThat(rig.describe().topics().get(0).partitions()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aDecisionThatWasNotReplicatedSendsNothingAndCanBeAskedForAgain() {
        rig.add(first, 0);
        rig.log.hold();
        var commit = rig.end(first, true, VERSION_1);

        rig.log.timeOut();

        assertThat(now(commit).error()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(rig.sent).isEmpty();
        assertThat(now(rig.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
    }

    @Test
    void inVersion1AnAdditionOfNothingBeginsATransactionThatCanBeCommitted() {
        now(rig.add(first));

        assertThat(now(rig.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
    }

    @Test
    void inVersion2AnEndIsRepeatedSafelyUntilTheNextTransactionBegins() {
        rig.ask(first, false, 0);
        var granted = new Rig.Answer(NONE, producer(100, 1));
        assertThat(now(rig.end(first, true, VERSION_2))).isEqualTo(granted);
        assertThat(rig.last().marker().producerEpoch()).isEqualTo((short) 1);

        rig.failOver();
        assertThat(rig.last().raisesEpoch()).isTrue();
        assertThat(now(rig.end(first, true, VERSION_2))).isEqualTo(granted);
        rig.acknowledgeMarkers();
        assertThat(now(rig.end(first, true, VERSION_2))).isEqualTo(granted);
        assertThat(now(rig.end(first, false, VERSION_2)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(rig.ask(first, false, 1))).as("a delayed write").isEqualTo(PRODUCER_FENCED);

        rig.ask(granted.producer(), false, 0);
        assertThat(now(rig.end(first, true, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(rig.status()).isEqualTo("Ongoing");
    }

    @Test
    void inVersion2AnEmptyTransactionCanBeAbortedButNotCommitted() {
        assertThat(now(rig.end(first, true, VERSION_2)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(rig.end(first, false, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);

        assertThat(now(rig.end(first, false, VERSION_2))).isEqualTo(new Rig.Answer(NONE, producer(100, 1)));
        assertThat(rig.last().partitions()).isEmpty();
    }

    @Test
    void inVersion2TheLastEpochEndsUnderTheOldIdAndLeadsToANewOne() {
        ProducerIdAndEpoch worn = producer(7, Short.MAX_VALUE - 1);
        rig.loadWith(worn);
        rig.ask(worn, false, 0);

        var commit = rig.end(worn, true, VERSION_2);
        assertThat(rig.last().marker()).isEqualTo(new Marker(7, Short.MAX_VALUE, 2, true));
        rig.acknowledgeMarkers();

        var granted = new Rig.Answer(NONE, producer(101, 0));
        assertThat(now(commit)).isEqualTo(granted);
        rig.failOver();
        assertThat(now(rig.end(worn, true, VERSION_2))).isEqualTo(granted);
        assertThat(now(rig.ask(granted.producer(), false, 0))).isEqualTo(NONE);
    }

    @Test
    void aWriteIsVerifiedOnlyWhileItsPartitionIsInAnUndecidedTransaction() {
        rig.add(first, 0);
        assertThat(now(rig.ask(first, true, 0))).isEqualTo(NONE);
        assertThat(now(rig.ask(first, true, 1))).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);

        rig.log.hold();
        rig.end(first, false, VERSION_1);
        var late = rig.ask(first, true, 0);
        rig.log.replicate();
        rig.acknowledgeMarkers();

        assertThat(now(late)).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);
    }

    @Test
    void aTransactionIsAbortedAtItsTimeOutAlsoByTheNextCoordinator() {
        rig.ask(first, false, 0);
        rig.simulation.runFor(Rig.TIMEOUT_MILLIS - 500);
        rig.ask(first, false, 1);
        rig.failOver();
        assertThat(rig.coordinator.oldestOpenMillis()).isEqualTo(Rig.TIMEOUT_MILLIS - 500);
        assertThat(rig.sent).isEmpty();

        rig.simulation.runFor(1100);
        assertThat(rig.last().marker()).isEqualTo(new Marker(100, (short) 1, 2, false));
        rig.acknowledgeMarkers();

        assertThat(rig.coordinator.oldestOpenMillis()).isZero();
        assertThat(now(rig.end(first, true, VERSION_1)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(rig.end(first, true, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(rig.end(first, false, VERSION_2))).isEqualTo(new Rig.Answer(NONE, producer(100, 1)));
        assertThat(now(rig.init(first))).isEqualTo(new Rig.Answer(NONE, producer(100, 2)));
    }
}
