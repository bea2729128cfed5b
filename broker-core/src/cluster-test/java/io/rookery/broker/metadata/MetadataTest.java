package io.rookery.broker.metadata;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetadataTest {
    private final SimulatedCluster cluster = new SimulatedCluster(13).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aTopicIsCreatedOnFirstUseOnlyIfTheClientAllowsIt() {
        assertThat(ask("orders", false).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(ask("no spaces", true).errorCode()).isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(ask("orders", true).errorCode()).isEqualTo(ErrorCode.LEADER_NOT_AVAILABLE);
        cluster.simulation.runFor(100);

        assertThat(ask("orders", false).partitions().get(0).isrNodes()).hasSize(3);
    }

    @Test
    void aBrokerThatTheControllerHasNotReachedDeniesNoTopic() {
        client.create("orders", List.of(1, 2));
        cluster.network.cut(SimulatedCluster.host(1), SimulatedCluster.host(4));
        cluster.launch(4);
        cluster.simulation.runFor(500);

        MetadataResponse answer = client.call(
                4,
                MetadataRequest.builder()
                        .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, "orders")))
                        .allowAutoTopicCreation(false)
                        .build());

        assertThat(answer.topics().get(0).errorCode()).isEqualTo(ErrorCode.LEADER_NOT_AVAILABLE);
    }

    @Test
    void aDeadLeaderIsNoLeaderAndVersionZeroHidesDeadReplicas() {
        client.create("lonely", List.of(3));
        client.create("shared", List.of(2, 3));
        cluster.stop(3);
        cluster.simulation.runFor(100);

        assertThat(ask("lonely", false).partitions().get(0))
                .extracting("errorCode", "leaderId", "offlineReplicas")
                .containsExactly(ErrorCode.LEADER_NOT_AVAILABLE, -1, List.of(3));
        assertThat(client.call(2, MetadataRequest.DEFAULT, 0)
                        .topics()
                        .get(1)
                        .partitions()
                        .get(0))
                .extracting("errorCode", "replicaNodes")
                .containsExactly(ErrorCode.REPLICA_NOT_AVAILABLE, List.of(2));
    }

    @Test
    void aTopicCreatedAgainHasANewIdNewSettingsAndNoRecords() {
        TopicPartition orders = client.create("orders", List.of(2, 3));
        client.produce(2, orders, ALL, "old");
        Uuid oldId = ask("orders", false).topicId();

        client.call(
                1,
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(10_000)
                        .build(),
                5);
        assertThat(ask("orders", false).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        client.create("orders", List.of(2, 3), "max.message.bytes=100");

        var byOldId = MetadataRequest.builder()
                .topics(List.of(new MetadataRequest.Topic(oldId, null)))
                .build();
        assertThat(client.call(2, byOldId).topics().get(0).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(client.produce(2, orders, ALL, "x".repeat(200))).isEqualTo("MESSAGE_TOO_LARGE@-1");
        assertThat(client.produce(2, orders, ALL, "new")).isEqualTo("NONE@0");
    }

    @Test
    void aBrokerThatWasCutOffForgetsTopicsDeletedMeanwhile() {
        client.create("orders", List.of(1, 3));
        cluster.cutFromPeers(2);
        cluster.session(2).cutOff();
        cluster.simulation.runFor(30_000);
        client.call(
                1,
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(10_000)
                        .build(),
                5);

        cluster.heal();
        cluster.simulation.runFor(5000);

        assertThat(client.metadata(2).topics()).isEmpty();
    }

    @Test
    void eachListenerTellsItsOwnAddresses() {
        var split = new SimulatedCluster(13)
                .with("listener.security.protocol.map", "OUTSIDE:PLAINTEXT,INSIDE:PLAINTEXT,CONTROL:PLAINTEXT")
                .with("inter.broker.listener.name", "INSIDE")
                .with("control.plane.listener.name", "CONTROL");
        for (int id : List.of(1, 2)) {
            String internal = "INSIDE://broker-%1$d:9093,CONTROL://broker-%1$d:9094".formatted(id);
            split.with(id, "listeners", "OUTSIDE://:9092," + internal)
                    .with(id, "advertised.listeners", "OUTSIDE://public-" + id + ":19092," + internal);
        }
        SimulatedClient outsider = split.start(1, 2).newClient();
        TopicPartition orders = outsider.create("orders", List.of(2, 1));

        assertThat(outsider.produce(2, orders, ALL, "a")).isEqualTo("NONE@0");
        assertThat(outsider.metadata(2).brokers())
                .containsExactly(
                        new MetadataResponse.Broker(1, "public-1", 19092, null),
                        new MetadataResponse.Broker(2, "public-2", 19092, null));
    }

    @Test
    void aBrokerWithoutAnIdGetsOneAndKeepsIt() {
        cluster.with(4, "broker.id", -1).start(4);
        assertThat(cluster.broker(4).id()).isEqualTo(1001);

        cluster.stop(4);
        assertThat(cluster.start(4).broker(4).id()).isEqualTo(1001);
    }

    private MetadataResponse.Topic ask(String topic, boolean create) {
        return client.call(
                        2,
                        MetadataRequest.builder()
                                .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, topic)))
                                .allowAutoTopicCreation(create)
                                .build())
                .topics()
                .get(0);
    }

    @Test
    void aRequestThatListsTooMuchLosesOnlyItsOwnConnection() {
        var names = Collections.nCopies(200_001, new MetadataRequest.Topic(Uuid.ZERO, ""));

        assertThatThrownBy(() -> cluster.newClient()
                        .call(2, MetadataRequest.builder().topics(names).build(), 1))
                .hasCauseInstanceOf(IOException.class);

        assertThat(client.metadata(2).brokers()).hasSize(3);
    }

    @Test
    void aMoveThatIsNoLongerListedHasEndedOnEveryBroker() {
        TopicPartition orders = client.create("orders", List.of(1));
        cluster.network.cut(SimulatedCluster.host(1), SimulatedCluster.host(3));
        var target = new AlterPartitionReassignmentsRequest.Topic(
                "orders", List.of(new AlterPartitionReassignmentsRequest.Partition(0, List.of(2))));
        cluster.newClient()
                .send(
                        1,
                        AlterPartitionReassignmentsRequest.builder()
                                .topics(List.of(target))
                                .build(),
                        0);
        cluster.awaitIsr(orders, 2);

        var listed = client.send(1, ListPartitionReassignmentsRequest.DEFAULT, 0);
        cluster.simulation.runFor(100);
        assertThat(listed).isNotDone();

        cluster.heal();
        assertThat(cluster.simulation.resultOf(listed).topics()).isEmpty();
        assertThat(client.metadata(3).topics().get(0).partitions().get(0).replicaNodes())
                .containsExactly(2);
    }
}
