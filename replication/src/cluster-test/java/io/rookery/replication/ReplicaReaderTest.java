package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.route.ApiErrors;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReplicaReaderTest {
    private static final ReadOptions COMMITTED = ReadOptions.committed(1 << 20);

    private final SimulatedCluster cluster = new SimulatedCluster(8)
            .with("transaction.partition.verification.enable", false)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private TopicPartition orders = client.create("orders", List.of(2, 3, 1), "segment.bytes=1000");

    @Test
    void recentRecordsAreReadAtOnceAndOldOnesOnTheChosenPool() {
        client.produce(2, orders, ALL, "x".repeat(900));
        client.produce(2, orders, ALL, TestBatches.of("a", "b"));
        cluster.threads(2).clientReaders().block();

        var old = read(2, 0, 0, COMMITTED.forClient());
        assertThat(valuesOf(read(2, 0, 2, COMMITTED.forClient()).getNow(null))).containsExactly("b");
        ReplicaRead first = cluster.simulation.resultOf(read(2, 0, 0, COMMITTED));

        assertThat(List.of(first.nextOffset(), first.more())).containsExactly(1L, true);
        assertThat(old).isNotDone();
    }

    @Test
    void batchesAreToldApart() {
        client.produce(2, orders, ALL, "plain");
        inTransaction(7, "k=aborted");
        var abort = WriteTxnMarkersRequest.Marker.builder()
                .producerId(7)
                .topics(List.of(new WriteTxnMarkersRequest.Topic(orders.topic(), List.of(0))));
        client.call(2, new WriteTxnMarkersRequest(List.of(abort.build())));
        inTransaction(8, "k=open");

        ReplicaRead committed = cluster.simulation.resultOf(read(2, 0, 0, COMMITTED));
        ReplicaRead all = cluster.simulation.resultOf(read(2, 0, 0, ReadOptions.uncommitted(1000)));

        assertThat(committed.batches())
                .map(ReadBatch::kind)
                .containsExactly(ReadBatch.Kind.COMMITTED, ReadBatch.Kind.ABORTED, ReadBatch.Kind.CONTROL);
        assertThat(valuesOf(committed)).containsExactly("plain");
        assertThat(committed.nextOffset()).isEqualTo(3);
        assertThat(valuesOf(all)).containsExactly("plain", "aborted", "open");
    }

    @Test
    void expiredRecordsAreLeftOutUnlessAskedFor() {
        orders = client.create("offers", List.of(2, 3), "rookery.record.ttl.enable=true");
        client.produce(
                2,
                orders,
                ALL,
                TestBatches.withHeaders(Codec.ZSTD, 5, "a", "b rookery-ttl-ms=0")
                        .build());

        ReplicaRead live = cluster.simulation.resultOf(read(2, 0, 0, COMMITTED));

        assertThat(valuesOf(live)).containsExactly("a");
        assertThat(List.of(live.nextOffset(), live.expiredRecords())).containsExactly(2L, 1L);
        assertThat(valuesOf(cluster.simulation.resultOf(read(2, 0, 0, COMMITTED.withExpired()))))
                .containsExactly("a", "b");
    }

    @Test
    void aReadFailsOutsideItsTermOrItsLog() {
        client.produce(2, orders, ALL, "x".repeat(900));
        client.produce(2, orders, ALL, "recent");
        cluster.simulation.runFor(1000);
        assertThat(outcomeOf(read(3, LeaderAndEpoch.NO_EPOCH, 1, COMMITTED))).isEqualTo(ErrorCode.NONE);
        assertThat(outcomeOf(read(3, 0, 1, COMMITTED))).isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        assertThat(outcomeOf(read(2, 0, 3, COMMITTED))).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);

        cluster.threads(2).clientReaders().block();
        var queued = read(2, 0, 0, COMMITTED.forClient());
        cluster.stop(3);
        cluster.awaitIsr(orders, 1, 2);
        cluster.threads(2).clientReaders().unblock();

        assertThat(outcomeOf(queued)).isEqualTo(ErrorCode.FENCED_LEADER_EPOCH);
    }

    private void inTransaction(long producerId, String entry) {
        ProduceRequest request =
                SimulatedClient.produceRequest(orders, ALL, TestBatches.transactional(producerId, 0, 0, entry))
                        .toBuilder()
                        .transactionalId("t")
                        .build();
        assertThat(only(client.call(2, request, 11)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private CompletableFuture<ReplicaRead> read(int broker, int epoch, long offset, ReadOptions options) {
        return new ReplicaReader(cluster.simulation, cluster.threads(broker))
                .read(cluster.metrics(broker).replicas().get(orders), epoch, offset, options)
                .toCompletableFuture();
    }

    private ErrorCode outcomeOf(CompletableFuture<ReplicaRead> read) {
        return cluster.simulation.resultOf(
                read.handle((done, failure) -> ApiErrors.of(failure).code()));
    }

    private static List<String> valuesOf(ReplicaRead read) {
        List<String> values = new ArrayList<>();
        read.forEachRecord(record -> values.add(record.value().toString(UTF_8)));
        return values;
    }
}
