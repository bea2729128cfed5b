package io.rookery.broker.produce;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each batch comes on a new connection. The missing one is the producer's first, or a later one. */
class SequenceGapTest {
    private static final String SEND_AGAIN = "NOT_ENOUGH_REPLICAS@-1";
    private static final String OUT_OF_ORDER = "OUT_OF_ORDER_SEQUENCE_NUMBER@-1";

    private final SimulatedCluster cluster =
            new SimulatedCluster(5).with("auto.leader.rebalance.enable", false).start(3, 1, 2);
    private TopicPartition orders;

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void afterTooFewReplicasHoweverLate(int missing) {
        createWith(missing, 1, 2);
        cluster.stop(2);
        cluster.awaitIsr(orders, 1);
        assertThat(send(1, missing)).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
        cluster.start(2).awaitIsr(orders, 1, 2);
        cluster.simulation.runFor(400_000);

        assertGapIsFilled(1, missing);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void afterAFullDisk(int missing) {
        createWith(missing, 1);
        refuseForSpace(missing);

        assertGapIsFilled(1, missing);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void afterARefusalByAFollowerThatThenLeads(int missing) {
        createWith(missing, 1, 2, 3);
        assertThat(send(2, missing)).isEqualTo("NOT_LEADER_OR_FOLLOWER@-1");
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);

        assertGapIsFilled(2, missing);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void afterARefusalThatARestartHasErased(int missing) {
        createWith(missing, 1);
        refuseForSpace(missing);
        cluster.kill(1);
        cluster.start(1).awaitLeader(orders, 1);

        assertGapIsFilled(1, missing);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void afterABatchThatOnlyTheOldLeaderHad(int missing) {
        createWith(missing, 1, 2, 3);
        cluster.cutFromPeers(1);
        cluster.newClient().startProduce(1, orders, ALL, TestBatches.idempotent(9, 0, missing, "cut away"));
        cluster.runUntil(() -> cluster.logOn(1, orders).contains("cut away"));
        cluster.kill(1);
        cluster.awaitLeader(orders, 2);

        assertGapIsFilled(2, missing);
    }

    @Test
    void aGapThatNothingExplainsIsOutOfOrderAtOnce() {
        createWith(1, 1);
        refuseForSpace(1);
        assertThat(send(1, 1)).isEqualTo("NONE@1");

        assertThat(send(1, 3)).isEqualTo(OUT_OF_ORDER);
    }

    @Test
    void aProducerThatGaveUpTheRefusedBatchLearnsOfTheGap() {
        createWith(1, 1);
        refuseForSpace(1);

        assertThat(IntStream.of(2, 3, 2, 3, 3, 3).mapToObj(sequence -> send(1, sequence)))
                .containsExactly(SEND_AGAIN, SEND_AGAIN, SEND_AGAIN, SEND_AGAIN, SEND_AGAIN, OUT_OF_ORDER);
        assertThat(cluster.newClient().produce(1, orders, ALL, TestBatches.idempotent(9, 1, 0, "new epoch")))
                .isEqualTo("NONE@1");
    }

    @Test
    void soDoesOneThatNeverResendsAnything() {
        createWith(1, 1);
        refuseForSpace(1);

        assertThat(IntStream.range(2, 40).mapToObj(sequence -> send(1, sequence)))
                .startsWith(SEND_AGAIN)
                .endsWith(OUT_OF_ORDER);
    }

    @Test
    void aProducerThatKeepsRetryingTheRefusedBatchIsNeverOutOfOrder() {
        createWith(1, 1);

        for (int round = 0; round < 10; round++) {
            refuseForSpace(1);
            assertThat(send(1, 2)).isEqualTo(SEND_AGAIN);
        }
    }

    @Test
    void anExpiredProducerGoesOnAtOnceUnderAnEstablishedLeader() {
        createWith(0, 1, 2, 3);
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        cluster.simulation.runFor(400_000);

        assertThat(send(2, 70)).isEqualTo("NONE@0");
    }

    private void createWith(int batches, Integer... replicas) {
        orders = cluster.newClient().create("orders", List.of(replicas));
        for (int sequence = 0; sequence < batches; sequence++) {
            assertThat(send(1, sequence)).isEqualTo("NONE@" + sequence);
        }
    }

    private void refuseForSpace(int sequence) {
        cluster.disk(1).occupy(MemoryDisk.TOTAL_BYTES - (1 << 20));
        cluster.simulation.runFor(2000);
        assertThat(send(1, sequence)).isEqualTo("KAFKA_STORAGE_ERROR@-1");
        cluster.disk(1).occupy(0);
        cluster.simulation.runFor(2000);
    }

    private void assertGapIsFilled(int leader, int missing) {
        assertThat(IntStream.of(1, 2, 0, 1, 2).mapToObj(step -> send(leader, missing + step)))
                .containsExactly(
                        SEND_AGAIN, SEND_AGAIN, "NONE@" + missing, "NONE@" + (missing + 1), "NONE@" + (missing + 2));
    }

    private String send(int broker, int sequence) {
        return cluster.newClient().produce(broker, orders, ALL, TestBatches.idempotent(9, 0, sequence, "v"));
    }
}
