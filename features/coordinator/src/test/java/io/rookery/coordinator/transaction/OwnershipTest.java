package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.Rig.VERSION_1;
import static io.rookery.coordinator.transaction.Rig.VERSION_2;
import static io.rookery.coordinator.transaction.Rig.now;
import static io.rookery.coordinator.transaction.Rig.producer;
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
    private final Rig rig = new Rig();
    private final ProducerIdAndEpoch first = rig.start();

    @Test
    void aNewProducerGetsTheIdOnlyOnceTheOldOnesWorkIsAborted() {
        rig.add(first, 0);

        var takeover = rig.init(ProducerIdAndEpoch.NONE);
        assertThat(takeover).isNotDone();
        assertThat(rig.last().marker()).isEqualTo(new Marker(100, (short) 1, 1, false));
        assertThat(now(rig.end(first, false, VERSION_2)).error()).isEqualTo(PRODUCER_FENCED);

        rig.acknowledgeMarkers();
        assertThat(now(takeover)).isEqualTo(new Rig.Answer(NONE, producer(100, 2)));
    }

    @Test
    void refusalsHaveKafkasCodesAndWriteNothing() {
        ProducerIdAndEpoch heir = rig.start();
        long endOffset = rig.log.endOffset();

        assertThat(now(rig.add(first, 0))).containsExactly(PRODUCER_FENCED);
        assertThat(now(rig.init(first)).error()).isEqualTo(PRODUCER_FENCED);
        assertThat(now(rig.init(first, 1000, 3)).error()).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
        assertThat(now(rig.end(first, true, 1)).error()).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
        assertThat(now(rig.add(producer(5, 1), 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        assertThat(now(rig.add(ProducerIdAndEpoch.NONE, 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        assertThat(now(rig.end(heir, true, VERSION_1)).error()).isEqualTo(INVALID_TXN_STATE);
        assertThat(now(rig.add(heir, 0, 4)))
                .containsExactly(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        for (int timeoutMillis : List.of(0, -1, 60_001)) {
            assertThat(now(rig.init(ProducerIdAndEpoch.NONE, timeoutMillis, 5)).error())
                    .isEqualTo(ErrorCode.INVALID_TRANSACTION_TIMEOUT);
        }

        assertThat(rig.log.endOffset()).isEqualTo(endOffset);
    }

    @Test
    void aProducerCannotAddAnInternalTopic() {
        for (String internal : List.of("__transaction_state", "__consumer_offsets")) {
            var topics = List.of(
                    new AddPartitionsToTxnRequest.Topic("orders", List.of(0)),
                    new AddPartitionsToTxnRequest.Topic(internal, List.of(0)));

            assertThat(now(rig.add(first, topics)))
                    .containsExactly(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        }
        assertThat(rig.status()).isEqualTo("Empty");
    }

    @Test
    void aStoredTransactionThatNamesTheTransactionTopicEndsWithoutAMarkerThere() {
        long nowMillis = rig.simulation.wallMillis();
        var orders = new TopicPartition("orders", 0);
        rig.loadWith(TransactionState.empty(first, ProducerIdAndEpoch.NONE, Rig.TIMEOUT_MILLIS, nowMillis)
                .adding(List.of(orders, new TopicPartition("__transaction_state", 0)), false, nowMillis)
                .ending(false, false, nowMillis));

        assertThat(rig.last().partitions()).containsExactly(orders);
        rig.acknowledgeMarkers();
        assertThat(rig.start()).isEqualTo(producer(100, 1));
    }

    /** A leader on Kafka has the producer retry on the coordinator's passing errors, and hands it all others. */
    @Test
    void aVerificationFailsForGoodOnlyIfTheProducerIsAtFault() {
        rig.add(first, 0);
        rig.maxBytes = 0;
        rig.log.hold();
        rig.failOver();
        var unconfirmed = rig.ask(first, true, 0);
        rig.simulation.runFor(1100);
        assertThat(now(unconfirmed)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        rig.log.replicate();
        assertThat(now(rig.ask(first, true, 0))).as("with the memory full").isEqualTo(NONE);
        assertThat(now(rig.ask(first, true, 9))).isEqualTo(ErrorCode.TRANSACTION_ABORTABLE);

        rig.end(first, true, VERSION_1);
        var whileEnding = rig.ask(first, true, 0);
        rig.simulation.runFor(1100);
        assertThat(now(whileEnding)).isEqualTo(ErrorCode.CONCURRENT_TRANSACTIONS);

        rig.coordinator.close();
        assertThat(now(rig.ask(first, true, 0))).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void aBumpWhoseAnswerIsLostCanBeRetriedEvenWithTheNextCoordinator() {
        var bumped = new Rig.Answer(NONE, producer(100, 1));
        assertThat(now(rig.init(first))).isEqualTo(bumped);

        rig.failOver();
        assertThat(now(rig.init(first))).isEqualTo(bumped);

        rig.add(bumped.producer(), 0);
        assertThat(now(rig.init(first)).error()).as("a late copy").isEqualTo(PRODUCER_FENCED);
        assertThat(rig.status()).isEqualTo("Ongoing");
    }

    @Test
    void aBumpDuringATransactionSurvivesAFailoverInTheMiddle() {
        rig.add(first, 0);
        var lost = rig.init(first);
        rig.failOver();
        assertThat(now(lost).error()).isEqualTo(NOT_COORDINATOR);

        var retry = rig.init(first);
        rig.acknowledgeMarkers();

        assertThat(now(retry)).isEqualTo(new Rig.Answer(NONE, producer(100, 2)));
    }

    @Test
    void aNewCoordinatorActsOnACommitThatItLoadedOnlyOnceThatIsReplicated() {
        rig.add(first, 0);
        rig.log.hold();
        rig.end(first, true, VERSION_2);
        rig.failOver();

        var retry = rig.end(first, true, VERSION_2);
        assertThat(retry).isNotDone();
        assertThat(rig.sent).isEmpty();

        rig.log.replicate();
        assertThat(now(retry)).isEqualTo(new Rig.Answer(NONE, producer(100, 1)));
        assertThat(rig.sent).extracting(Rig.Sent::marker).containsExactly(new Marker(100, (short) 1, 2, true));
    }

    @Test
    void aNewCoordinatorLetsNoWriteInWhileItsReplicasAreTooFew() {
        rig.add(first, 0);
        rig.log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        rig.failOver();

        var check = rig.ask(first, true, 0);
        rig.simulation.runFor(1500);
        assertThat(now(check)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        rig.log.refuseWith(null);
        rig.simulation.runFor(200);
        assertThat(now(rig.ask(first, true, 0))).isEqualTo(NONE);
    }

    @Test
    void theProducerIdChangesBeforeTheEpochOverflows() {
        ProducerIdAndEpoch worn = producer(7, Short.MAX_VALUE - 1);
        rig.loadWith(worn);
        rig.add(worn, 0);

        var bump = rig.init(worn);
        assertThat(rig.last().marker().producerEpoch()).isEqualTo(Short.MAX_VALUE);
        rig.acknowledgeMarkers();

        assertThat(now(bump)).isEqualTo(new Rig.Answer(NONE, producer(101, 0)));
        assertThat(now(rig.init(worn))).isEqualTo(now(bump));
    }

    @Test
    void anIdExpiresWhenUnusedButNeverWithATransactionOpen() {
        rig.add(first, 0);
        rig.end(first, true, VERSION_1);
        rig.simulation.runFor(2L * Rig.ID_EXPIRY_MILLIS);
        assertThat(rig.status()).isEqualTo("PrepareCommit");

        rig.acknowledgeMarkers();
        rig.simulation.runFor(Rig.ID_EXPIRY_MILLIS - 1000);
        assertThat(rig.status()).isEqualTo("CompleteCommit");
        rig.simulation.runFor(62_000);
        assertThat(now(rig.add(first, 0))).containsExactly(ErrorCode.INVALID_PRODUCER_ID_MAPPING);

        rig.failOver();
        assertThat(rig.describe().errorCode()).isEqualTo(ErrorCode.TRANSACTIONAL_ID_NOT_FOUND);
        assertThat(rig.start()).isEqualTo(producer(101, 0));
    }

    @Test
    void theListIsFilteredByStateProducerAndAge() {
        rig.add(first, 0);
        rig.simulation.runFor(500);

        ListTransactionsResponse listed = list(List.of("Ongoing", "Odd"), List.of(100L), 499);
        assertThat(listed.transactionStates())
                .containsExactly(new ListTransactionsResponse.State(Rig.ID, 100, "Ongoing"));
        assertThat(listed.unknownStateFilters()).containsExactly("Odd");
        assertThat(list(List.of("Empty"), List.of(), -1).transactionStates()).isEmpty();
        assertThat(list(List.of(), List.of(5L), -1).transactionStates()).isEmpty();
        assertThat(list(List.of(), List.of(), 500).transactionStates()).isEmpty();
    }

    private ListTransactionsResponse list(List<String> states, List<Long> producerIds, long olderThanMillis) {
        return now(rig.coordinator
                .list(new ListTransactionsRequest(states, producerIds, olderThanMillis))
                .toCompletableFuture());
    }
}
