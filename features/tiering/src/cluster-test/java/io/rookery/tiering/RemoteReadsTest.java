package io.rookery.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.store.MemoryBucket;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemoteReadsTest {
    private final TieredCluster tiers = new TieredCluster();
    private final SimulatedCluster cluster = tiers.cluster;
    private final SimulatedClient client = tiers.client();
    private final TopicPartition orders = tiers.create("orders", List.of(1, 2, 3));

    @Test
    void everyReplicaServesAllRecordsAndKeepsOnlyTheTail() {
        tiers.write(orders, 220);
        tiers.awaitOffload(orders);

        for (int broker : cluster.running()) {
            assertThat(cluster.logOn(broker, orders)).hasSizeLessThan(4);
            assertThat(tiers.readAll(broker, orders)).isEqualTo(tiers.written);
        }
        assertThat(tiers.bucket.keysWith("/pages/")).hasSize(1);
        tiers.assertNoLeftovers(orders);
    }

    @Test
    void listOffsetsKnowsBothTiers() {
        assertThat(offsets(-2, -4, -5, -6)).containsExactly(0L, 0L, -1L, 0L);
        long first = cluster.simulation.wallMillis();
        for (int offset = 0; offset < 10; offset++) {
            client.produce(
                    1,
                    orders,
                    SimulatedClient.ALL,
                    TestBatches.at(first + (offset == 0 ? 5000 : 10 * (offset - 1)), "v"));
        }
        tiers.awaitOffload(orders);
        assertThat(offsets(-2, -4, -5, -6, -1, -3)).containsExactly(0L, 9L, 8L, 9L, 10L, 0L);

        assertThat(tiers.storage.trim(1, orders, 1)).isEqualTo("NONE 1");
        assertThat(offsets(-2, 0, first + 35, first + 75, first + 85, -3)).containsExactly(1L, 1L, 5L, 9L, -1L, 9L);

        TopicPartition plain = client.create("plain", List.of(1));
        assertThat(client.listOffset(1, plain, -6).offset()).isEqualTo(-1);
    }

    @Test
    void theLargestTimestampIsFoundWhenADeletedRecordHadALargerOne() {
        for (long timestamp : List.of(900L, 100L, 200L, 300L, 800L, 400L, 500L)) {
            client.produce(1, orders, SimulatedClient.ALL, TestBatches.at(timestamp, "v"));
        }
        tiers.awaitOffload(orders);
        tiers.storage.trim(1, orders, 1);

        assertThat(offsets(-3)).containsExactly(4L);
    }

    @Test
    void aCommittedReaderHearsOfAnAbortWhoseMarkerLiesInALaterSegment() {
        ProduceRequest request = SimulatedClient.produceRequest(
                        orders, SimulatedClient.ALL, TestBatches.transactional(7, 0, 0, "k=aborted"))
                .toBuilder()
                .transactionalId("t")
                .build();
        client.call(1, request, 11);
        tiers.write(orders, 7);
        tiers.runRounds();
        assertThat(tiers.bucket.keysWith("/segments/"))
                .as("while the transaction is open")
                .isEmpty();

        var marker = WriteTxnMarkersRequest.Marker.builder()
                .producerId(7)
                .topics(List.of(new WriteTxnMarkersRequest.Topic("orders", List.of(0))));
        client.call(1, new WriteTxnMarkersRequest(List.of(marker.build())));
        tiers.awaitOffload(orders);

        FetchResponse.Partition answer =
                SimulatedClient.only(client.fetch(1, request(orders).isolationLevel((byte) 1)));
        assertThat(answer.abortedTransactions()).containsExactly(new FetchResponse.AbortedTransaction(7, 0));
        answer.release();

        ReplicaRead read = cluster.simulation.resultOf(new ReplicaReader(cluster.simulation, cluster.threads(1))
                .read(cluster.metrics(1).replicas().get(orders), 0, 0, ReadOptions.committed(1000)));
        assertThat(read.batches())
                .extracting(ReadBatch::kind)
                .startsWith(ReadBatch.Kind.ABORTED, ReadBatch.Kind.COMMITTED);
    }

    @Test
    void oneFetchReadsManyPartitionsSideBySide() {
        List<TopicPartition> topics = IntStream.range(0, 6)
                .mapToObj(index -> tiers.create("t" + index, List.of(1, 2, 3)))
                .toList();
        topics.forEach(topic -> tiers.write(topic, 4));
        topics.forEach(tiers::awaitOffload);
        tiers.bucket.delayBy(request -> 15);
        long before = cluster.simulation.monotonicMillis();

        FetchResponse response = client.fetch(1, request(topics.toArray(TopicPartition[]::new)));

        assertThat(response.responses())
                .hasSize(6)
                .allSatisfy(topic -> assertThat(
                                SimulatedClient.values(topic.partitions().get(0)))
                        .hasSize(3));
        assertThat(cluster.simulation.monotonicMillis() - before).isEqualTo(60);
    }

    @Test
    void aSlowStoreDelaysOtherPartitionsOnlyBrieflyAndASessionComesBackToIt() {
        TopicPartition plain = client.create("plain", List.of(1, 2, 3));
        tiers.write(orders, 4);
        tiers.write(plain, 1);
        tiers.awaitOffload(orders);
        tiers.bucket.delayBy(request -> 400);
        long before = cluster.simulation.monotonicMillis();

        FetchResponse first = client.fetch(1, request(orders, plain).sessionEpoch(0));
        assertThat(cluster.simulation.monotonicMillis() - before).isEqualTo(500);
        assertThat(first.responses().stream()
                        .flatMap(topic ->
                                SimulatedClient.values(topic.partitions().get(0)).stream()))
                .containsExactly("v004");

        FetchResponse next = client.fetch(
                1,
                SimulatedClient.fetchRequest(SimulatedClient.position(plain, 1))
                        .sessionId(first.sessionId())
                        .sessionEpoch(1));
        assertThat(SimulatedClient.values(SimulatedClient.only(next))).containsExactly("v000", "v001", "v002");
    }

    @Test
    void aStoreThatFailsHangsOrRotsGivesARetriableError() {
        tiers.write(orders, 4);
        tiers.awaitOffload(orders);

        tiers.bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        assertThat(tiers.fetch(1, orders, 0).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        assertThat(client.listOffset(1, orders, 0).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        assertThat(SimulatedClient.values(tiers.fetch(1, orders, 3))).containsExactly("v003");
        assertThat(tiers.troubles(1)).contains("orders-0 cannot read its remote segments", "does not answer");

        tiers.bucket.delayBy(request -> 60_000);
        assertThat(tiers.fetch(1, orders, 0).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        assertThat(client.listOffset(1, orders, 0).errorCode()).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);

        tiers.bucket.heal();
        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
        assertThat(tiers.troubles(1)).isEmpty();
        tiers.bucket.objects().get(tiers.namedKeys(orders).get(0))[70]++;
        assertThat(tiers.readAll(1, orders)).as("from its cache").isEqualTo(tiers.written);
        assertThat(tiers.fetch(2, orders, 0).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
    }

    @Test
    void expiredRecordsAreLeftOutAndOldConsumersAreServed() {
        TopicPartition offers = tiers.create("offers", List.of(1, 2, 3), "rookery.record.ttl.enable=true");
        for (int index = 0; index < 5; index++) {
            client.produce(
                    1,
                    offers,
                    SimulatedClient.ALL,
                    TestBatches.withHeaders(Codec.NONE, 5, "gone rookery-ttl-ms=1")
                            .build());
        }
        tiers.write(offers, 7);
        tiers.awaitOffload(offers);

        assertThat(tiers.readAll(1, offers)).isEqualTo(tiers.written);
        assertThat(SimulatedClient.values(
                        SimulatedClient.only(client.call(1, request(offers).build(), 3))))
                .startsWith("v000");
    }

    private List<Long> offsets(long... times) {
        return Arrays.stream(times)
                .mapToObj(time -> client.listOffset(1, orders, time))
                .peek(answer -> assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE))
                .map(ListOffsetsResponse.Partition::offset)
                .toList();
    }

    private static FetchRequest.Builder request(TopicPartition... partitions) {
        return SimulatedClient.fetchRequest(
                Stream.of(partitions).map(id -> SimulatedClient.position(id, 0)).toArray(FetchRequest.Topic[]::new));
    }
}
