package io.rookery.broker.produce;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.produceRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Stages;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProduceTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void laterRequestsAreAppendedWhileAnEarlierOneWaitsAndAreAnsweredAfterIt() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        cluster.cutFromPeers(1);
        var first = client.startProduce(1, orders, ALL, TestBatches.of("a"));
        var second = client.startProduce(1, orders, 1, TestBatches.of("b"));
        cluster.simulation.runFor(100);

        assertThat(cluster.logOn(1, orders)).containsExactly("a", "b");
        assertThat(second).isNotDone();

        cluster.heal();
        assertThat(cluster.simulation.resultOf(second)).isEqualTo("NONE@1");
        assertThat(first).isCompletedWithValue("NONE@0");
    }

    @Test
    void quickRequestsDoNotOvertakeOnesThatRollASegment() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3), "segment.bytes=200");
        List<String> values = IntStream.range(0, 40).mapToObj(String::valueOf).toList();

        cluster.simulation.resultOf(Stages.all(values.stream()
                .map(value -> client.startProduce(1, orders, ALL, TestBatches.of(value)))
                .toList()));

        assertThat(cluster.logOn(2, orders)).isEqualTo(values);
    }

    @Test
    void aNewProducersSecondBatchIsNotStoredBeforeItsRefusedFirst() {
        var orders = new TopicPartition("orders", 0);
        assertThat(client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, 0, "first")))
                .isEqualTo("UNKNOWN_TOPIC_OR_PARTITION@-1");
        client.create("orders", List.of(1, 2, 3));

        assertThat(client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, 1, "second")))
                .endsWith("@-1");

        assertThat(client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, 0, "first")))
                .isEqualTo("NONE@0");
        assertThat(client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, 1, "second")))
                .isEqualTo("NONE@1");
    }

    @Test
    void aBatchSentBehindARefusedOneIsRefusedToo() {
        TopicPartition orders = client.create("orders", List.of(1), "min.insync.replicas=1");
        TopicPartition slow = client.create("slow", List.of(1, 2));
        cluster.cutFromPeers(1);
        client.startProduce(1, slow, ALL, TestBatches.of("holds back the replies"));
        ByteBuf damaged = TestBatches.of("first");
        damaged.setByte(damaged.writerIndex() - 2, '!');
        var first = client.startProduce(1, orders, 1, damaged);
        cluster.simulation.runFor(10);
        var second = client.startProduce(1, orders, 1, TestBatches.of("second"));
        cluster.simulation.runFor(10);
        cluster.heal();

        assertThat(cluster.simulation.resultOf(second)).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
        assertThat(first).isCompletedWithValue("CORRUPT_MESSAGE@-1");
        assertThat(client.produce(1, orders, 1, "first")).isEqualTo("NONE@0");
    }

    @Test
    void aFollowerNamesTheLeaderAndItsAddress() {
        TopicPartition orders = client.create("orders", List.of(2, 3));

        for (int broker : List.of(1, 3)) {
            ProduceResponse response = client.call(broker, produceRequest(orders, ALL, TestBatches.of("a")));
            assertThat(only(response).errorCode()).isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
            assertThat(only(response).currentLeader()).isEqualTo(new ProduceResponse.Leader(2, 0));
            assertThat(response.nodeEndpoints()).containsExactly(new ProduceResponse.Node(2, "broker-2", 9092, null));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "orders, 9, 2, INVALID_REQUIRED_ACKS",
        "__consumer_offsets, 9, 1, INVALID_TOPIC_EXCEPTION",
        "absent, 9, 1, UNKNOWN_TOPIC_OR_PARTITION"
    })
    void aWrongRequestGetsItsOwnError(String topic, int version, int acks, ErrorCode expected) {
        TopicPartition orders = client.create("orders", List.of(1, 2));

        ProduceResponse response =
                client.call(1, produceRequest(new TopicPartition(topic, 0), acks, TestBatches.of("a")), version);

        assertThat(only(response).errorCode()).isEqualTo(expected);
        assertThat(client.read(1, orders)).isEmpty();
    }

    @Test
    void withFlushMessagesAnAcknowledgedRecordSurvivesAPowerFailureEverywhere() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3), "flush.messages=1");
        client.produce(1, orders, ALL, "durable");

        for (int broker : cluster.running()) {
            cluster.kill(broker);
            cluster.disk(broker).crash(cluster.simulation.random());
            assertThat(cluster.logOn(broker, orders)).containsExactly("durable");
        }
    }

    @Test
    void producerIdsAreNeverGivenTwice() {
        Set<Long> ids = new HashSet<>();
        for (int round = 0; round < 1100; round++) {
            for (int broker : List.of(2, 3)) {
                ids.add(client.call(
                                broker,
                                InitProducerIdRequest.builder()
                                        .producerEpoch((short) -1)
                                        .build())
                        .producerId());
            }
        }
        assertThat(ids).hasSize(2200).doesNotContain(-1L);
    }

    @Test
    void aBatchThatIsSentAgainIsTheOldestEvenIfAnEarlierOneWasOnceRefusedHere() {
        var orders = new TopicPartition("orders", 0);
        client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, 0, "stored elsewhere, and forgotten"));
        client.create("orders", List.of(1, 2, 3));

        assertThat(Stream.of(7, 8, 7, 8)
                        .map(sequence ->
                                client.produce(1, orders, ALL, TestBatches.idempotent(9, 0, sequence, "later"))))
                .containsExactly("NOT_ENOUGH_REPLICAS@-1", "NOT_ENOUGH_REPLICAS@-1", "NONE@0", "NONE@1");
    }

    @Test
    void aNearlyFullDiskRefusesWritesServesReadsAndRecovers() {
        TopicPartition orders = client.create("orders", List.of(1));
        client.produce(1, orders, ALL, "before");
        cluster.disk(1).occupy(MemoryDisk.TOTAL_BYTES - (1 << 20));
        cluster.simulation.runFor(2000);

        ProduceResponse.Partition refusal =
                only(client.call(1, produceRequest(orders, ALL, TestBatches.of("refused"))));
        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        assertThat(refusal.errorMessage()).contains("/data is nearly full");
        assertThat(client.read(1, orders)).containsExactly("before");

        cluster.disk(1).occupy(0);
        cluster.simulation.runFor(2000);
        assertThat(client.produce(1, orders, ALL, "after")).isEqualTo("NONE@1");
    }

    @Test
    void pipelinedWritesThatShareAFlushAreAllDurable() {
        TopicPartition orders = client.create("orders", List.of(1), "flush.messages=1");
        client.produce(1, orders, ALL, "first");

        var outcomes = Stream.generate(() -> client.startProduce(1, orders, ALL, TestBatches.of("v")))
                .limit(50)
                .toList();

        assertThat(cluster.simulation.resultOf(Stages.all(outcomes))).allMatch(outcome -> outcome.startsWith("NONE"));
        cluster.kill(1);
        cluster.disk(1).crash(cluster.simulation.random());
        assertThat(cluster.logOn(1, orders)).hasSize(51);
    }
}
