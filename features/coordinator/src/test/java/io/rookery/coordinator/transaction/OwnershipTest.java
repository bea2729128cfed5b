package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.TransactionFixture.VERSION_1;
import static io.rookery.coordinator.transaction.TransactionFixture.VERSION_2;
import static io.rookery.coordinator.transaction.TransactionFixture.now;
import static io.rookery.coordinator.transaction.TransactionFixture.producer;
import static io.rookery.protocol.ErrorCode.INVALID_TXN_STATE;
import static io.rookery.protocol.ErrorCode.NONE;
import static io.rookery.protocol.ErrorCode.NOT_COORDINATOR;
import static io.rookery.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.ListTransactionsResponse;
import io.rookery.protocol.records.Marker;
import java.util.List;
import org.junit.jupiter.api.Test;

class OwnershipTest {
    private final TransactionFixture fixture = new TransactionFixture();
    private final ProducerIdAndEpoch first = fixture.start();

    @Test
    void aNewProducerGetsTheIdOnlyOnceTheOldOnesWorkIsAborted() {
        fixture.add(first, 0);

        var takeover = fixture.init(ProducerIdAndEpoch.NONE);
        assertThat(takeover).isNotDone();
        assertThat(fixture.last().marker()).isEqualTo(new Marker(100, (short) 1, 1, false));
        assertThat(now(fixture.end(first, false, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);

        fixture.acknowledgeMarkers();
        assertThat(now(takeover)).isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 2)));
    }

    @Test
    void refusalsHaveKafkasCodesAndWriteNothing() {
        ProducerIdAndEpoch heir = fixture.start();
        long endOffset = fixture.log.endOffset();

        assertThat(now(fixture.add(first, 0))).containsExactly(PRODUCER_FENCED);
        assertThat(now(fixture.init(first)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(fixture.init(first, 1000, 3)).error()).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
        assertThat(now(fixture.end(first, true, 1)).error()).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
        assertThat(now(fixture.add(producer(5, 1), 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        assertThat(now(fixture.add(ProducerIdAndEpoch.NONE, 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        assertThat(now(fixture.end(heir, true, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(fixture.add(heir, 0, 4)))
                .containsExactly(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        for (int timeoutMillis : List.of(0, -1, 60_001)) {
            assertThat(now(fixture.init(ProducerIdAndEpoch.NONE, timeoutMillis, 5))
                            .error())
                    .isEqualTo(ErrorCode.INVALID_TRANSACTION_TIMEOUT);
        }

        assertThat(fixture.log.endOffset()).isEqualTo(endOffset);
    }

    @Test
    void aProducerCannotAddAnInternalTopic() {
        for (String internal : List.of("__transaction_state", "__consumer_offsets")) {
            var topics = List.of(
                    new AddPartitionsToTxnRequest.Topic("orders", List.of(0)),
                    new AddPartitionsToTxnRequest.Topic(internal, List.of(0)));

            assertThat(now(fixture.add(first, topics)))
                    .containsExactly(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        }
        assertThat(fixture.status()).isEqualTo("Empty");
    }

    @Test
    void aStoredTransactionThatNamesTheTransactionTopicEndsWithoutAMarkerThere() {
        long nowMillis = fixture.simulation.wallMillis();
        var orders = new TopicPartition("orders", 0);
        fixture.loadWith(
                TransactionState.empty(first, ProducerIdAndEpoch.NONE, TransactionFixture.TIMEOUT_MILLIS, nowMillis)
                        .adding(List.of(orders, new TopicPartition("__transaction_state", 0)), false, nowMillis)
                        .ending(false, false, nowMillis));

        assertThat(fixture.last().partitions()).containsExactly(orders);
        fixture.acknowledgeMarkers();
        assertThat(fixture.start()).isEqualTo(producer(100, 1));
    }

    /** A leader on Kafka has the producer retry on the coordinator's passing errors, and hands it all others. */
    @Test
    void aVerificationFailsForGoodOnlyIfTheProducerIsAtFault() {
        fixture.add(first, 0);
        fixture.maxBytes = 0;
        fixture.log.hold();
        fixture.failOver();
        var unconfirmed = fixture.ask(first, true, 0);
        fixture.simulation.runFor(1100);
        assertThat(now(unconfirmed)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        fixture.log.replicate();
        assertThat(now(fixture.ask(first, true, 0))).as("with the memory full").isEqualTo(NONE);
        assertThat(now(fixture.ask(first, true, 9))).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);

        fixture.end(first, true, VERSION_1);
        var whileEnding = fixture.ask(first, true, 0);
        fixture.simulation.runFor(1100);
        assertThat(now(whileEnding)).isEqualTo(ErrorCode.CONCURRENT_TRANSACTIONS);

        fixture.coordinator.close();
        assertThat(now(fixture.ask(first, true, 0))).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void aBumpWhoseAnswerIsLostCanBeRetriedEvenWithTheNextCoordinator() {
        var bumped = new TransactionFixture.Answer(NONE, producer(100, 1));
        assertThat(now(fixture.init(first))).isEqualTo(bumped);

        fixture.failOver();
        assertThat(now(fixture.init(first))).isEqualTo(bumped);

        fixture.add(bumped.producer(), 0);
        assertThat(now(fixture.init(first)).error()).as("a late copy").isEqualTo(PRODUCER_FENCED);
        assertThat(fixture.status()).isEqualTo("Ongoing");
    }

    @Test
    void aBumpDuringATransactionSurvivesAFailoverInTheMiddle() {
        fixture.add(first, 0);
        var lost = fixture.init(first);
        fixture.failOver();
        assertThat(now(lost).error()).isEqualTo(NOT_COORDINATOR);

        var retry = fixture.init(first);
        fixture.acknowledgeMarkers();

        assertThat(now(retry)).isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 2)));
    }

    @Test
    void aNewCoordinatorActsOnACommitThatItLoadedOnlyOnceThatIsReplicated() {
        fixture.add(first, 0);
        fixture.log.hold();
        fixture.end(first, true, VERSION_2);
        fixture.failOver();

        var retry = fixture.end(first, true, VERSION_2);
        assertThat(retry).isNotDone();
        assertThat(fixture.sent).isEmpty();

        fixture.log.replicate();
        assertThat(now(retry)).isEqualTo(new TransactionFixture.Answer(NONE, producer(100, 1)));
        assertThat(fixture.sent)
                .extracting(TransactionFixture.Sent::marker)
                .containsExactly(new Marker(100, (short) 1, 2, true));
    }

    @Test
    void aNewCoordinatorLetsNoWriteInWhileItsReplicasAreTooFew() {
        fixture.add(first, 0);
        fixture.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        fixture.failOver();

        var check = fixture.ask(first, true, 0);
        fixture.simulation.runFor(1500);
        assertThat(now(check)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        fixture.log.refuseWith(null);
        fixture.simulation.runFor(200);
        assertThat(now(fixture.ask(first, true, 0))).isEqualTo(NONE);
    }

    @Test
    void theProducerIdChangesBeforeTheEpochOverflows() {
        ProducerIdAndEpoch worn = producer(7, Short.MAX_VALUE - 1);
        fixture.loadWith(worn);
        fixture.add(worn, 0);

        var bump = fixture.init(worn);
        assertThat(fixture.last().marker().producerEpoch()).isEqualTo(Short.MAX_VALUE);
        fixture.acknowledgeMarkers();

        assertThat(now(bump)).isEqualTo(new TransactionFixture.Answer(NONE, producer(101, 0)));
        assertThat(now(fixture.init(worn))).isEqualTo(now(bump));
    }

    @Test
    void anIdExpiresWhenUnusedButNeverWithATransactionOpen() {
        fixture.add(first, 0);
        fixture.end(first, true, VERSION_1);
        fixture.simulation.runFor(2L * TransactionFixture.ID_EXPIRY_MILLIS);
        assertThat(fixture.status()).isEqualTo("PrepareCommit");

        fixture.acknowledgeMarkers();
        fixture.simulation.runFor(TransactionFixture.ID_EXPIRY_MILLIS - 1000);
        assertThat(fixture.status()).isEqualTo("CompleteCommit");
        fixture.simulation.runFor(62_000);
        assertThat(now(fixture.add(first, 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);

        fixture.failOver();
        assertThat(fixture.describe().errorCode()).isEqualTo(ErrorCode.TRANSACTIONAL_ID_NOT_FOUND);
        assertThat(fixture.start()).isEqualTo(producer(101, 0));
    }

    @Test
    void theListIsFilteredByStateProducerAndAge() {
        fixture.add(first, 0);
        fixture.simulation.runFor(500);

        ListTransactionsResponse listed = list(List.of("Ongoing", "Odd"), List.of(100L), 499);
        assertThat(listed.transactionStates())
                .containsExactly(new ListTransactionsResponse.State(TransactionFixture.ID, 100, "Ongoing"));
        assertThat(listed.unknownStateFilters()).containsExactly("Odd");
        assertThat(list(List.of("Empty"), List.of(), -1).transactionStates()).isEmpty();
        assertThat(list(List.of(), List.of(5L), -1).transactionStates()).isEmpty();
        assertThat(list(List.of(), List.of(), 500).transactionStates()).isEmpty();
    }

    private ListTransactionsResponse list(List<String> states, List<Long> producerIds, long olderThanMillis) {
        return now(fixture.coordinator
                .list(new ListTransactionsRequest(states, producerIds, olderThanMillis, null))
                .toCompletableFuture());
    }
}
