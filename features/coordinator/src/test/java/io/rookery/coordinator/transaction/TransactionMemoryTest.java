package io.rookery.coordinator.transaction;

import static io.rookery.coordinator.transaction.Rig.VERSION_1;
import static io.rookery.coordinator.transaction.Rig.now;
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

    private final Rig rig = new Rig();
    private final ProducerIdAndEpoch first = rig.start();

    @BeforeEach
    void fill() {
        rig.maxBytes = LIMIT;
        rig.failOver();
        assertThat(start("a")).isEqualTo(NONE);
        assertThat(start("b")).isEqualTo(NONE);
    }

    @Test
    void aNewIdIsRefusedUntilOthersExpireWhileAKnownOneCanBeTakenOver() {
        long endOffset = rig.log.endOffset();
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);
        assertThat(rig.log.endOffset()).isEqualTo(endOffset);
        assertThat(start("a")).isEqualTo(NONE);

        rig.simulation.runFor(2L * Rig.ID_EXPIRY_MILLIS);
        assertThat(start("c")).isEqualTo(NONE);
    }

    @Test
    void idsThatHaveBeenIdleForAnHourMakeRoomTheOldestFirst() {
        rig.idExpiryMillis = Integer.MAX_VALUE;
        rig.failOver();
        rig.simulation.runFor(500);
        start("b");
        rig.start();
        rig.simulation.runFor(3_590_000);
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);

        rig.simulation.runFor(20_000);

        assertThat(start("c")).isEqualTo(NONE);
        assertThat(now(rig.coordinator.list(ListTransactionsRequest.DEFAULT).toCompletableFuture())
                        .transactionStates())
                .map(state -> state.transactionalId())
                .containsExactlyInAnyOrder(Rig.ID, "b", "c");
    }

    @Test
    void aTransactionThatCannotGrowCanEndAndItsRoomComesBack() {
        assertThat(now(rig.add(first, 0, 1))).containsOnly(NONE);
        assertThat(now(rig.add(first, 2))).containsOnly(POLICY_VIOLATION);

        assertThat(now(rig.end(first, true, VERSION_1)).error()).isEqualTo(NONE);
        rig.acknowledgeMarkers();
        assertThat(now(rig.add(first, 2, 3))).containsOnly(NONE);
    }

    @Test
    void aPartitionThatIsGivenUpAndLoadedAgainCountsOnce() {
        rig.coordinator.roles().resigned(0, ++rig.leaderEpoch);
        rig.coordinator.roles().elected(0, ++rig.leaderEpoch);
        rig.simulation.runReady();

        assertThat(now(rig.add(first, 0, 1))).containsOnly(NONE);
        assertThat(start("c")).isEqualTo(POLICY_VIOLATION);
    }

    private ErrorCode start(String id) {
        var request = new InitProducerIdRequest(id, Rig.TIMEOUT_MILLIS, -1, (short) -1);
        return now(rig.coordinator.initProducerId(5, request).toCompletableFuture())
                .errorCode();
    }
}
