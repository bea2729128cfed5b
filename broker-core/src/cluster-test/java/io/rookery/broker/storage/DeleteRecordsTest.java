package io.rookery.broker.storage;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeleteRecordsTest {
    private static final long EARLIEST = -2;

    private final SimulatedCluster cluster = new SimulatedCluster(7)
            .with("offsets.topic.num.partitions", 1)
            .with(3, "rookery.handover.enable", false)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final StorageClient storage = new StorageClient(cluster);

    @Test
    void followersHearAtOnceThoughTheirFetchesAreHeld() {
        TopicPartition orders = filled("orders", List.of(2, 3, 1));
        long beganMillis = cluster.simulation.monotonicMillis();

        assertThat(storage.trim(2, orders, 4)).isEqualTo("NONE 4");

        assertThat(cluster.simulation.monotonicMillis() - beganMillis).isLessThanOrEqualTo(20);
        assertThat(client.listOffset(2, orders, EARLIEST).offset()).isEqualTo(4);
        assertThat(SimulatedClient.only(
                                client.fetch(3, SimulatedClient.fetchRequest(SimulatedClient.position(orders, 3))))
                        .errorCode())
                .isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void offsetsAreAnsweredAsKafkaAnswersThem() {
        TopicPartition orders = filled("orders", List.of(2, 3));

        assertThat(storage.trim(2, orders, 0)).isEqualTo("NONE 0");
        assertThat(storage.trim(2, orders, 7)).isEqualTo("NONE 7");
        assertThat(storage.trim(2, orders, 3)).isEqualTo("NONE 7");
        assertThat(cluster.simulation.resultOf(storage.startTrim(2, orders, 7, 0)))
                .isEqualTo("NONE 7");
        assertThat(storage.trim(2, orders, 11)).isEqualTo("OFFSET_OUT_OF_RANGE -1");
        assertThat(storage.trim(2, orders, -2)).isEqualTo("OFFSET_OUT_OF_RANGE -1");
        assertThat(storage.trim(2, orders, -1)).isEqualTo("NONE 10");
        assertThat(client.produce(2, orders, ALL, "next")).isEqualTo("NONE@10");
    }

    @Test
    void partitionsAreRefusedAsKafkaRefusesThem() {
        TopicPartition orders = filled("orders", List.of(2, 3));
        client.call(1, FindCoordinatorRequest.builder().key("group").build(), 3);
        cluster.simulation.runFor(1000);

        assertThat(storage.trim(3, orders, 1)).isEqualTo("NOT_LEADER_OR_FOLLOWER -1");
        assertThat(storage.trim(1, orders, 1)).isEqualTo("NOT_LEADER_OR_FOLLOWER -1");
        assertThat(storage.trim(2, new TopicPartition("orders", 1), 1)).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION -1");
        assertThat(storage.trim(2, new TopicPartition("missing", 0), 1)).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION -1");
        assertThat(storage.trim(2, new TopicPartition("__consumer_offsets", 0), 0))
                .isEqualTo("INVALID_TOPIC_EXCEPTION -1");
        assertThat(storage.trim(2, client.create("table", List.of(2), "cleanup.policy=compact"), 0))
                .isEqualTo("POLICY_VIOLATION -1");
        assertThat(storage.trim(2, client.create("both", List.of(2), "cleanup.policy=compact,delete"), 0))
                .isEqualTo("NONE 0");
    }

    @Test
    void aSilentFollowerIsWaitedForUntilItIsKnownToBeDead() {
        TopicPartition orders = filled("orders", List.of(2, 3, 1));
        cluster.cutFromPeers(3);

        assertThat(storage.trim(2, orders, 4)).isEqualTo("REQUEST_TIMED_OUT 0");
        assertThat(client.listOffset(2, orders, EARLIEST).offset()).isEqualTo(4);
        cluster.kill(3);
        long beganMillis = cluster.simulation.monotonicMillis();
        assertThat(cluster.simulation.resultOf(storage.startTrim(2, orders, 5, 100_000)))
                .isEqualTo("NONE 5");
        assertThat(cluster.simulation.monotonicMillis() - beganMillis).isLessThan(20_000);
    }

    @Test
    void withoutTimeToWaitOnlyALoneReplicaSucceeds() {
        TopicPartition orders = filled("orders", List.of(2, 3));
        TopicPartition lone = filled("lone", List.of(2));

        assertThat(cluster.simulation.resultOf(storage.startTrim(2, orders, 5, 0)))
                .isEqualTo("REQUEST_TIMED_OUT 0");
        assertThat(cluster.simulation.resultOf(storage.startTrim(2, lone, -1, -1)))
                .isEqualTo("NONE 10");
    }

    @Test
    void aLeaderThatIsDeposedMeanwhileSaysSo() {
        TopicPartition orders = filled("orders", List.of(2, 1, 3));
        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(3));
        var trim = storage.startTrim(2, orders, 4, 100_000);
        cluster.simulation.runFor(100);

        cluster.stop(2);

        assertThat(trim).isCompletedWithValue("NOT_LEADER_OR_FOLLOWER -1");
    }

    @Test
    void theNewStartSurvivesAPowerFailureOfEveryReplica() {
        TopicPartition orders = filled("orders", List.of(2, 3), "flush.messages=1", "min.insync.replicas=1");
        assertThat(storage.trim(2, orders, 4)).isEqualTo("NONE 4");
        for (int broker : List.of(2, 3)) {
            cluster.kill(broker);
            cluster.disk(broker).crash(cluster.simulation.random());
        }

        assertThat(List.of(2, 3))
                .allSatisfy(broker -> assertThat(cluster.disk(broker)
                                .readAll(Path.of("/data/log-start-offset-checkpoint"))
                                .orElseThrow())
                        .asString()
                        .contains("orders 0 4"));
        cluster.start(2, 3).awaitIsr(orders, 2, 3);
        int leader = cluster.leader(orders);
        assertThat(client.listOffset(leader, orders, EARLIEST).offset()).isEqualTo(4);
        cluster.kill(leader);
        cluster.awaitLeader(orders, 5 - leader);
        assertThat(client.listOffset(5 - leader, orders, EARLIEST).offset()).isEqualTo(4);
    }

    @Test
    void theSegmentsBelowGoAtTheNextCheckOfRetention() {
        TopicPartition orders = filled("orders", List.of(2, 3), "segment.bytes=160");

        storage.trim(2, orders, 7);
        cluster.simulation.runFor(300_000);

        assertThat(List.of(2, 3))
                .allSatisfy(broker -> assertThat(cluster.logOn(broker, orders)).containsExactly("6", "7", "8", "9"));
    }

    private TopicPartition filled(String topic, List<Integer> replicas, String... configs) {
        TopicPartition id = client.create(topic, replicas, configs);
        IntStream.range(0, 10).forEach(value -> client.produce(replicas.get(0), id, ALL, String.valueOf(value)));
        cluster.simulation.runFor(1100);
        return id;
    }
}
