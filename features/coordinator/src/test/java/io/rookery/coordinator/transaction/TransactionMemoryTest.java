package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.TransactionFixture.VERSION_1;
import static io.rookery.coordinator.transaction.TransactionFixture.now;
import static io.rookery.protocol.ErrorCode.NONE;
import static io.rookery.protocol.ErrorCode.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.ListTransactionsRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionMemoryTest {
    // Seven eighths of it hold three ids, and what is then left holds two partitions.
    private static final long LIMIT = 1700;

    private final TransactionFixture fixture = new TransactionFixture();
    private final ProducerIdAndEpoch first = fixture.start();

    @BeforeEach
    void fill() {
        fixture.maxBytes = LIMIT;
        fixture.failOver();
        assertThat(start("a")).isEqualTo(NONE);
        assertThat(start("b")).isEqualTo(NONE);
    }

    @Test
    void aNewIdIsRefusedUntilOthersExpireWhileAKnownOneCanBeTakenOver() {
        long endOffset = fixture.log.endOffset();
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);
        assertThat(fixture.log.endOffset()).isEqualTo(endOffset);
        assertThat(start("a")).isEqualTo(NONE);

        fixture.simulation.runFor(2L * TransactionFixture.ID_EXPIRY_MILLIS);
        assertThat(start("c")).isEqualTo(NONE);
    }

    @Test
    void idsThatHaveBeenIdleForAnHourMakeRoomTheOldestFirst() {
        fixture.idExpiryMillis = Integer.MAX_VALUE;
        fixture.failOver();
        fixture.simulation.runFor(500);
        start("b");
        fixture.start();
        fixture.simulation.runFor(3_590_000);
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);

        fixture.simulation.runFor(20_000);

        assertThat(start("c")).isEqualTo(NONE);
        assertThat(now(fixture.coordinator.list(ListTransactionsRequest.DEFAULT).toCompletableFuture())
                        .transactionStates())
                .map(state -> state.transactionalId())
                .containsExactlyInAnyOrder(TransactionFixture.ID, "b", "c");
    }

    @Test
    void aTransactionThatCannotGrowCanEndAndItsRoomComesBack() {
        assertThat(now(fixture.add(first, 0, 1))).containsOnly(NONE);
        assertThat(now(fixture.add(first, 2))).containsOnly(POLICY_VIOLATION);

        assertThat(now(fixture.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
        fixture.acknowledgeMarkers();
        assertThat(now(fixture.add(first, 2, 3))).containsOnly(NONE);
    }

    @Test
    void aPartitionThatIsGivenUpAndLoadedAgainCountsOnce() {
        fixture.coordinator.roles().resigned(0, ++fixture.leaderEpoch);
        fixture.coordinator.roles().elected(0, ++fixture.leaderEpoch);
        fixture.simulation.runReady();

        assertThat(now(fixture.add(first, 0, 1))).containsOnly(NONE);
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);
    }

    private ErrorCode start(String id) {
        var request = new InitProducerIdRequest(id, TransactionFixture.TIMEOUT_MILLIS, -1, (short) -1);
        return now(fixture.coordinator.initProducerId(5, request).toCompletableFuture())
                .errorCode();
    }
}
