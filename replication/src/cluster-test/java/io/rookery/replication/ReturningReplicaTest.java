package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Log;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica comes back to a leader that has cleaned its log meanwhile. */
class ReturningReplicaTest {
    private static final long MINUTE = 60_000;

    private final SimulatedCluster cluster = new SimulatedCluster(17).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void oneThatMissedATombstoneForGoodDropsTheDeletedKey() {
        TopicPartition table = compacted(MINUTE);
        write(table, "gone=old", "kept=1");
        cluster.stop(3);
        write(table, "gone", "kept=2");
        cluster.simulation.runFor(10 * MINUTE);
        assertThat(cluster.logOn(1, table)).containsExactly("2");

        cluster.start(3).awaitIsr(table, 1, 2, 3);

        assertThat(cluster.logOn(3, table)).containsExactly("2");
    }

    @Test
    void oneThatIsBackWithinTheTombstonesTimeKeepsItsCopy() {
        TopicPartition table = compacted(60 * MINUTE);
        write(table, "key=1");
        cluster.stop(3);
        write(table, "key=2", "key=3");
        cluster.simulation.runFor(10 * MINUTE);
        assertThat(cluster.logOn(1, table)).containsExactly("3");

        cluster.start(3).awaitIsr(table, 1, 2, 3);

        assertThat(cluster.logOn(3, table)).containsExactly("1", "3");
    }

    @ParameterizedTest(name = "broker {0}")
    @ValueSource(ints = {1, 3})
    void absenceIsNotJudgedByTheAgeOfTheRecords(int away) {
        TopicPartition table = compacted(30 * MINUTE);
        write(table, "key=1");
        cluster.simulation.runFor(60 * MINUTE);
        cluster.stop(away);
        write(table, "key=2", "key=3");
        cluster.simulation.runFor(10 * MINUTE);
        assertThat(cluster.logOn(2, table)).containsExactly("3");

        cluster.start(away).awaitIsr(table, 1, 2, 3);

        assertThat(cluster.logOn(away, table)).containsExactly("1", "3");
    }

    @Test
    void copyThatIsUnderWayGoesOnInANewEpoch() {
        TopicPartition table = compacted(MINUTE);
        cluster.stop(3);
        for (int key = 0; key < 20; key++) {
            write(table, key + "=old", key + "=new");
        }
        cluster.simulation.runFor(10 * MINUTE);
        cluster.network.delayBy(() -> 50);
        cluster.with(3, "replica.fetch.max.bytes", 1).start(3);
        cluster.runUntil(
                () -> cluster.metrics(3).logs().find(table).orElseThrow().endOffset() > 5);
        Log copy = cluster.metrics(3).logs().find(table).orElseThrow();
        int epoch = cluster.state(table).path("leader_epoch").asInt();

        cluster.beginStop(2);
        cluster.runUntil(() -> {
            assertThat(copy.endOffset()).isGreaterThan(5);
            return copy.endOffset() == 40;
        });

        assertThat(cluster.metrics(3).replicas().get(table).term().epoch()).isGreaterThan(epoch);
    }

    @Test
    void oneWhoseNextRecordHasExpiredStartsWhereItsLeaderDoes() {
        TopicPartition events = client.create("events", List.of(1, 2, 3), "retention.ms=" + MINUTE);
        write(events, "a=1");
        cluster.stop(3);
        write(events, "b=2");
        cluster.simulation.runFor(10 * MINUTE);
        write(events, "c=3");

        cluster.start(3).awaitIsr(events, 1, 2, 3);

        assertThat(cluster.logOn(3, events)).containsExactly("3");
        assertThat(cluster.bytesOn(3, events)).isEqualTo(cluster.bytesOn(1, events));
    }

    private TopicPartition compacted(long tombstoneMillis) {
        return client.create(
                "table",
                List.of(1, 2, 3),
                "cleanup.policy=compact",
                "segment.ms=" + MINUTE,
                "min.cleanable.dirty.ratio=0",
                "delete.retention.ms=" + tombstoneMillis);
    }

    private void write(TopicPartition id, String... records) {
        for (String record : records) {
            assertThat(client.produce(
                            cluster.leader(id), id, ALL, TestBatches.keyed(cluster.simulation.wallMillis(), record)))
                    .startsWith("NONE");
        }
    }
}
