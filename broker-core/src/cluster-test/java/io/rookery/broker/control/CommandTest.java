package io.rookery.broker.control;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a broker takes the controller's requests. */
class CommandTest {
    private final SimulatedCluster cluster =
            new SimulatedCluster(11).with("log.dirs", "/data,/second").start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(2, 3, 1));

    @Test
    void aDeposedControllerIsRefused() {
        assertThat(client.call(
                                2,
                                UpdateMetadataRequest.builder()
                                        .controllerEpoch(0)
                                        .build())
                        .errorCode())
                .isEqualTo(ErrorCode.STALE_CONTROLLER_EPOCH);
        assertThat(client.metadata(2).brokers()).hasSize(3);
    }

    @Test
    void aCommandForAnEarlierLifeIsRefused() {
        assertThat(client.call(2, deletion(-2).brokerEpoch(0).build()).errorCode())
                .isEqualTo(ErrorCode.STALE_BROKER_EPOCH);
        assertThat(client.produce(2, orders, ALL, "a")).isEqualTo("NONE@0");
    }

    @Test
    void aCommandThatLaterOnesHaveOvertakenIsRefused() {
        long brokerEpoch = cluster.simulation
                .resultOf(cluster.session(2).read("/brokers/ids/2"))
                .orElseThrow()
                .createdZxid();

        // It is the first request of its connection, and the controller has sent several.
        assertThat(cluster.newClient()
                        .call(2, deletion(-2).brokerEpoch(brokerEpoch).build())
                        .errorCode())
                .isEqualTo(ErrorCode.STALE_CONTROLLER_EPOCH);
        assertThat(client.produce(2, orders, ALL, "a")).isEqualTo("NONE@0");
    }

    @Test
    void aStopFromAnEarlierLeaderEpochDeletesNothing() {
        cluster.stop(3);

        assertThat(client.call(2, deletion(0).build()).partitionErrors().get(0).errorCode())
                .isEqualTo(ErrorCode.FENCED_LEADER_EPOCH);
        assertThat(client.produce(2, orders, ALL, "a")).isEqualTo("NONE@0");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void aRoleThatDoesNotRaiseTheLeaderEpochIsIgnored(int version) {
        var state = LeaderAndIsrRequest.Partition.builder()
                .topicName("orders")
                .leader(3)
                .isr(List.of(3))
                .replicas(List.of(2, 3, 1))
                .build();
        var request = LeaderAndIsrRequest.builder()
                .controllerEpoch(1)
                .ungroupedPartitionStates(List.of(state))
                .topicStates(List.of(new LeaderAndIsrRequest.Topic("orders", Uuid.ZERO, List.of(state))))
                .build();

        assertThat(client.call(2, request, version).partitionErrors())
                .containsExactly(new LeaderAndIsrResponse.Partition("orders", 0, ErrorCode.STALE_CONTROLLER_EPOCH));
        assertThat(client.produce(2, orders, ALL, "a")).isEqualTo("NONE@0");
    }

    @Test
    void anotherTopicIdThatZooKeeperDoesNotConfirmCostsNoLog() {
        client.produce(2, orders, ALL, "kept");
        var state = LeaderAndIsrRequest.Partition.builder()
                .leader(2)
                .leaderEpoch(9)
                .isr(List.of(2))
                .replicas(List.of(2))
                .build();
        var request = LeaderAndIsrRequest.builder()
                .controllerEpoch(1)
                .topicStates(List.of(new LeaderAndIsrRequest.Topic("orders", new Uuid(5, 5), List.of(state))))
                .build();

        assertThat(client.call(2, request)
                        .topics()
                        .get(0)
                        .partitionErrors()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.INCONSISTENT_TOPIC_ID);
        assertThat(client.read(2, orders)).containsExactly("kept");
    }

    @Test
    void aFailedDirectoryLosesItsLeadersAndTheOtherServesOn() {
        TopicPartition refunds = client.create("refunds", List.of(2, 3, 1));
        cluster.disk(2).failWhen((operation, path) -> path.startsWith("/data"));

        assertThat(client.produce(2, orders, ALL, "lost")).isEqualTo("KAFKA_STORAGE_ERROR@-1");
        cluster.awaitLeader(orders, 3);

        assertThat(client.produce(3, orders, ALL, "a")).isEqualTo("NONE@0");
        assertThat(client.produce(2, refunds, ALL, "b")).isEqualTo("NONE@0");
        assertThat(client.metadata(1).topics().get(0).partitions().get(0).offlineReplicas())
                .containsExactly(2);
    }

    private static StopReplicaRequest.Builder deletion(int leaderEpoch) {
        return StopReplicaRequest.builder()
                .controllerEpoch(1)
                .topicStates(List.of(new StopReplicaRequest.Topic(
                        "orders", List.of(new StopReplicaRequest.Partition(0, leaderEpoch, true)))));
    }

    @Test
    void aTopicWhoseSettingsCannotBeReadIsServedAndKeepsItsRecords() {
        client.produce(2, orders, ALL, "old");
        cluster.stop(2);
        cluster.zooKeeper.put("/config/topics/orders", "{broken");

        cluster.with(2, "log.retention.ms", 1).start(2).awaitIsr(orders, 1, 2, 3);
        cluster.simulation.runFor(60_000);

        assertThat(client.read(2, orders)).containsExactly("old");
    }
}
