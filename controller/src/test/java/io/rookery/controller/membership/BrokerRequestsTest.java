package io.rookery.controller.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.registry.topics.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** AlterPartition and AllocateProducerIds. */
class BrokerRequestsTest {
    private final TestCluster cluster = new TestCluster(5).start(1, 2, 3);
    private final Uuid orders = cluster.create("orders", 2, 3, 1);

    /** Fills in only the fields that the version has. */
    private AlterPartitionRequest request(int version, Uuid topicId, int partition, Map<Integer, Long> isr) {
        PartitionState state = cluster.state("orders");
        Map<Integer, Long> members = new TreeMap<>(isr);
        var topicRequest = AlterPartitionRequest.Partition.builder()
                .partitionIndex(partition)
                .leaderEpoch(state.leaderEpoch())
                .partitionEpoch(state.partitionEpoch())
                .newIsr(version < 3 ? List.copyOf(members.keySet()) : List.of())
                .newIsrWithEpochs(
                        version < 3
                                ? List.of()
                                : members.entrySet().stream()
                                        .map(member ->
                                                new AlterPartitionRequest.Member(member.getKey(), member.getValue()))
                                        .toList());
        var topic = new AlterPartitionRequest.Topic(
                version < 2 ? "orders" : "", version < 2 ? Uuid.ZERO : topicId, List.of(topicRequest.build()));
        return new AlterPartitionRequest(2, cluster.broker(2).epoch(), List.of(topic), null, false, 0);
    }

    private AlterPartitionResponse.Partition send(AlterPartitionRequest request, int version) {
        return cluster.resultOf(cluster.controller().alterPartition(request, version))
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }

    private AllocateProducerIdsResponse allocate(int broker, long epoch) {
        return cluster.resultOf(
                cluster.controller().allocateProducerIds(new AllocateProducerIdsRequest(broker, epoch)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void isrChangeRaisesOnlyThePartitionEpochAndMayBeRepeated(int version) {
        cluster.forgetRequests();
        AlterPartitionRequest request = request(version, orders, 0, Map.of(2, -1L, 3, -1L));
        var stored = new AlterPartitionResponse.Partition(0, ErrorCode.NONE, 2, 0, List.of(2, 3), (byte) 0, 1);

        assertThat(send(request, version)).isEqualTo(stored);
        assertThat(send(request, version)).isEqualTo(stored);

        cluster.settle();
        assertThat(cluster.broker(3).receivedKinds()).containsExactly("UpdateMetadata");
    }

    @Test
    void changeWhoseZooKeeperReplyIsLostSucceeds() {
        cluster.broker(1).registry.loseNextReply("/brokers/topics/orders");

        assertThat(cluster.propose("orders", 2).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.state("orders").partitionEpoch()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"1,OPERATION_NOT_ATTEMPTED", "2,INELIGIBLE_REPLICA"})
    void deadBrokerIsNotAdmitted(int version, ErrorCode error) {
        cluster.kill(3);

        assertThat(send(request(version, orders, 0, Map.of(2, -1L, 3, -1L)), version)
                        .errorCode())
                .isEqualTo(error);
    }

    @Test
    void followerIsNotAdmittedOnProgressFromBeforeItsRestart() {
        long before = cluster.broker(3).epoch();
        cluster.kill(3);
        cluster.start(3);

        assertThat(send(request(3, orders, 0, Map.of(2, -1L, 3, before)), 3).errorCode())
                .isEqualTo(ErrorCode.INELIGIBLE_REPLICA);
        assertThat(send(
                                request(
                                        3,
                                        orders,
                                        0,
                                        Map.of(2, -1L, 3, cluster.broker(3).epoch())),
                                3)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    @Test
    void unknownTopicsPartitionsAndEpochsAreRefused() {
        AlterPartitionRequest stale =
                request(3, orders, 0, Map.of(2, -1L)).toBuilder().brokerEpoch(1).build();

        assertThat(send(request(3, new Uuid(1, 1), 0, Map.of(2, -1L)), 3).errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(send(request(3, orders, 1, Map.of(2, -1L)), 3).errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(cluster.resultOf(cluster.controller().alterPartition(stale, 3))
                        .errorCode())
                .isEqualTo(ErrorCode.STALE_BROKER_EPOCH);
    }

    @Test
    void producerIdBlocksNeverOverlapAndADoubtfulOneIsBurnt() {
        long epoch = cluster.broker(2).epoch();
        assertThat(allocate(2, epoch)).isEqualTo(new AllocateProducerIdsResponse(0, ErrorCode.NONE, 0, 1000));

        cluster.broker(1).registry.loseNextReply("/latest_producer_id_block");
        assertThat(allocate(2, epoch).producerIdStart()).isEqualTo(2000);

        cluster.kill(1);
        assertThat(allocate(2, epoch).producerIdStart()).isEqualTo(3000);
        assertThat(cluster.zooKeeper.text("/latest_producer_id_block"))
                .contains("{\"version\":1,\"broker\":2,\"block_start\":\"3000\",\"block_end\":\"3999\"}");
    }

    @Test
    void producerIdsGoOnlyToRegisteredBrokers() {
        assertThat(allocate(9, 1).errorCode()).isEqualTo(ErrorCode.BROKER_ID_NOT_REGISTERED);
        assertThat(allocate(2, cluster.broker(2).epoch() - 1).errorCode()).isEqualTo(ErrorCode.STALE_BROKER_EPOCH);
    }
}
