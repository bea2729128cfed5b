package io.rookery.controller;

import static io.rookery.simulator.ControllerClient.growth;
import static io.rookery.simulator.ControllerClient.topic;
import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedCluster.host;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The replicas and the minimum ISR that topics have when nobody has set anything. */
class DefaultReplicationTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final String OFFSETS = "__consumer_offsets";
    private static final String TRANSACTIONS = "__transaction_state";

    private final SimulatedCluster cluster = new SimulatedCluster(3)
            .withoutReplicationSettings()
            .with("offsets.topic.num.partitions", 1)
            .with("transaction.state.log.num.partitions", 1);
    private final SimulatedClient client = cluster.newClient();
    private final ControllerClient admin = new ControllerClient(client, 1);
    private final ConfigClient configs = new ConfigClient(cluster);

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "2, 2, 1", "3, 3, 2", "4, 3, 2"})
    void aTopicHasThreeReplicasOrOneOnEachBroker(int brokers, int factor, String minimum) {
        cluster.start(IntStream.rangeClosed(1, brokers).toArray());

        var created = admin.created(topic("orders", -1, -1)).get(0);
        askFor("automatic");

        assertThat(created.replicationFactor()).isEqualTo((short) factor);
        assertThat(created.configs())
                .filteredOn(config -> config.name().equals("min.insync.replicas"))
                .extracting(config -> config.value())
                .containsExactly(minimum);
        assertThat(replicas("automatic", 0)).hasSize(factor);
        assertThat(minimumOf("orders")).isEqualTo(minimum + " DEFAULT");
        assertThat(cluster.state(ORDERS).path("rookery").path("min_isr").asText("1"))
                .isEqualTo(minimum);
    }

    @Test
    void oneCopyOfThreeIsNotAcknowledged() {
        cluster.start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3));
        cluster.stop(3);
        assertThat(client.produce(1, ORDERS, ALL, "on two")).isEqualTo("NONE@0");

        cluster.stop(2);
        cluster.awaitIsr(ORDERS, 1);

        assertThat(client.produce(1, ORDERS, ALL, "alone")).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
        assertThat(cluster.metrics(1).underMinIsrPartitions()).isOne();
    }

    @Test
    void settingTheMinimumThatIsAlsoTheDeclaredDefaultReachesSmallerPartitions() {
        cluster.start(1, 2);
        client.create("orders", List.of(1, 2));
        cluster.stop(2);
        cluster.awaitIsr(ORDERS, 1);
        assertThat(client.produce(1, ORDERS, ALL, "alone")).isEqualTo("NONE@0");

        configs.alter(1, "edit broker - set:min.insync.replicas=2");
        cluster.simulation.runFor(1000);

        assertThat(cluster.metrics(1).replicas().get(ORDERS).policy().minInSyncReplicas())
                .isEqualTo(MinimumIsr.of(2));
        assertThat(client.produce(1, ORDERS, ALL, "refused")).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
        assertThat(minimumOf("orders")).isEqualTo("2 DYNAMIC_CLUSTER");
    }

    @Test
    void oneBrokerHasGroupsAndTransactionsWhichGainReplicasAsBrokersJoin() {
        cluster.with("default.replication.factor", 1).start(1);
        client.create("orders", List.of(1));
        findCoordinators();
        assertThat(commit()).isEqualTo(ErrorCode.NONE);
        assertThat(initTransactions()).isEqualTo(ErrorCode.NONE);

        cluster.start(2, 3);

        for (String topic : List.of(OFFSETS, TRANSACTIONS)) {
            var partition = new TopicPartition(topic, 0);
            cluster.awaitIsr(partition, 1, 2, 3);
            assertThat(cluster.bytesOn(3, partition)).isEqualTo(cluster.bytesOn(1, partition));
            assertThat(minimumOf(topic)).isEqualTo("2 DEFAULT");
        }
    }

    @Test
    void withThreeBrokersTransactionsKeepTheirOwnMinimum() {
        cluster.with("min.insync.replicas", 1).start(1, 2, 3);

        findCoordinators();

        assertThat(minimumOf(TRANSACTIONS)).isEqualTo("2 TOPIC");
    }

    @Test
    void writesGoOnWhileBrokersThatStartLaterAreFilled() {
        cluster.start(1);
        admin.create(topic("orders", 6, -1));
        assertThat(provisionalFactor()).contains("=1 DEFAULT");
        cluster.launch(2);
        cluster.launch(3);
        cluster.network.cut(host(1), host(2));
        cluster.network.cut(host(1), host(3));
        cluster.runUntil(
                () -> admin.moves("orders", 0).chars().filter(c -> c == ',').count() == 3);

        assertThat(client.produce(1, ORDERS, ALL, "meanwhile")).isEqualTo("NONE@0");
        assertThat(minimumOf("orders")).isEqualTo("1 DEFAULT");

        cluster.heal();
        awaitNoMoves();
        assertThat(cluster.logOn(3, ORDERS)).containsExactly("meanwhile");
        assertThat(minimumOf("orders")).isEqualTo("2 DEFAULT");
        assertThat(provisionalFactor()).isEqualTo("NONE");
        assertThat(IntStream.range(0, 6)
                        .mapToObj(index -> replicas("orders", index).get(0)))
                .containsExactlyInAnyOrder(1, 1, 2, 2, 3, 3);
    }

    @Test
    void aTopicMadeWhileABrokerIsDownGetsItsReplicaFromTheNextController() {
        cluster.start(1, 2, 3).stop(3);
        askFor("orders");
        assertThat(provisionalFactor()).contains("=2 DEFAULT");

        cluster.stop(1);
        cluster.start(1, 3);

        cluster.awaitIsr(ORDERS, 1, 2, 3);
    }

    @Test
    void itStopsAtThreeAndSpansTheRacks() {
        cluster.with(1, "broker.rack", "a")
                .with(2, "broker.rack", "a")
                .with(3, "broker.rack", "b")
                .with(4, "broker.rack", "c");
        cluster.start(1);
        admin.create(topic("orders", 1, -1));
        cluster.stop(1);

        cluster.start(2, 3, 4, 1);

        cluster.awaitIsr(ORDERS, 1, 3, 4);
        assertThat(replicas("orders", 0)).containsExactlyInAnyOrder(1, 3, 4);
    }

    @Test
    void aBrokerThatGoesAwayWhileItIsFilledGivesWayToAnother() {
        beginGrowingOntoAnUnreachableBroker();
        cluster.kill(2);
        cluster.simulation.runFor(30_000);

        cluster.start(3);

        awaitNoMoves();
        assertThat(replicas("orders", 0)).containsExactlyInAnyOrder(1, 3);
        assertThat(provisionalFactor()).contains("=2 DEFAULT");
    }

    @Test
    void addedPartitionsGrowWithTheOthers() {
        cluster.start(1);
        admin.create(topic("orders", 1, -1));
        admin.grow(growth("orders", 2));
        admin.grow(growth("orders", 3, "1"));

        cluster.start(2, 3);

        cluster.awaitIsr(new TopicPartition("orders", 1), 1, 2, 3);
        assertThat(replicas("orders", 2)).containsExactly(1);
    }

    @Test
    void whatSomebodyChoseIsNeverChanged() {
        cluster.start(1);
        admin.create(topic("factor", 1, 1), topic("assigned", "0=1"), topic("orders", 2, -1));
        assertThat(admin.move("orders", 0, "1")).isEqualTo("NONE");

        cluster.start(2, 3);

        cluster.awaitIsr(new TopicPartition("orders", 1), 1, 2, 3);
        for (String topic : List.of("factor", "assigned", "orders")) {
            assertThat(replicas(topic, 0)).as(topic).containsExactly(1);
        }
    }

    @Test
    void aCancelledAdditionIsNotMadeAgain() {
        beginGrowingOntoAnUnreachableBroker();

        assertThat(admin.withoutWaiting().cancel("orders")).isEqualTo("NONE");
        cluster.heal();
        cluster.start(3).simulation.runFor(5000);

        assertThat(replicas("orders", 0)).containsExactly(1);
    }

    @Test
    void aFactorThatIsSetKeepsKafkasMeaning() {
        cluster.with("default.replication.factor", 3).start(1, 2);

        assertThat(admin.create(topic("orders", 1, -1))).isEqualTo("INVALID_REPLICATION_FACTOR");
    }

    private void beginGrowingOntoAnUnreachableBroker() {
        cluster.start(1);
        admin.create(topic("orders", 1, -1));
        cluster.network.cut(host(1), host(2));
        cluster.launch(2);
        cluster.runUntil(() -> admin.moves(null).contains("+[2]"));
    }

    private void awaitNoMoves() {
        cluster.runUntil(() -> admin.moves(null).isEmpty());
        cluster.simulation.runFor(100);
    }

    private void askFor(String topic) {
        var wanted = MetadataRequest.Topic.builder().name(topic).build();
        client.call(1, MetadataRequest.builder().topics(List.of(wanted)).build());
        cluster.runUntil(
                () -> cluster.metrics(1).metadata().snapshot().topic(topic).isPresent());
    }

    private List<Integer> replicas(String topic, int index) {
        return cluster.metrics(1)
                .metadata()
                .snapshot()
                .partition(new TopicPartition(topic, index))
                .orElseThrow()
                .replicas();
    }

    private String minimumOf(String topic) {
        return configs.value(1, "topic " + topic + " min.insync.replicas");
    }

    private String provisionalFactor() {
        return configs.call(1, "describe topic orders rookery.provisional.replication.factor");
    }

    private void findCoordinators() {
        for (byte type = 0; type < 2; type++) {
            client.call(
                    1,
                    FindCoordinatorRequest.builder()
                            .keyType(type)
                            .coordinatorKeys(List.of("any"))
                            .build());
        }
        cluster.simulation.runFor(1000);
    }

    private ErrorCode commit() {
        var position = new OffsetCommitRequest.Partition(0, 5, -1, -1, "");
        var request = OffsetCommitRequest.builder()
                .groupId("billing")
                .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(position))));
        return client.call(1, request.build())
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }

    private ErrorCode initTransactions() {
        return client.call(
                        1,
                        InitProducerIdRequest.builder()
                                .transactionalId("shop")
                                .transactionTimeoutMs(60_000)
                                .build())
                .errorCode();
    }
}
