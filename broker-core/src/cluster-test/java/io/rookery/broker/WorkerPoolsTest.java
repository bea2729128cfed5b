package io.rookery.broker;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One kind of slow work must not hold up another. */
class WorkerPoolsTest {
    private static final String HALF_A_SEGMENT = "x".repeat(500);

    private final SimulatedCluster cluster =
            new SimulatedCluster(6).with("min.insync.replicas", 1).start(1, 2);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void coldReadsHoldUpNeitherRollsNorSyncsNorAFollowerThatCatchesUp() {
        TopicPartition orders = client.create("orders", List.of(1, 2), "segment.bytes=1000", "flush.messages=1");
        cluster.stop(2);
        cluster.threads(1).clientReaders().block();
        for (int offset = 0; offset < 4; offset++) {
            assertThat(client.produce(1, orders, -1, HALF_A_SEGMENT)).isEqualTo("NONE@" + offset);
        }
        var cold = cluster.newClient().send(1, fetchRequest(position(orders, 0)).build(), 12);

        cluster.start(2);
        cluster.awaitIsr(orders, 1, 2);

        assertThat(cold).isNotDone();
        cluster.threads(1).clientReaders().unblock();
        assertThat(SimulatedClient.values(SimulatedClient.only(cluster.simulation.resultOf(cold))))
                .containsExactly(HALF_A_SEGMENT);
    }

    @Test
    void compressionWaitsForNoPoolThatWaitsForADisk() {
        TopicPartition orders = client.create("orders", List.of(1), "compression.type=zstd");
        client.produce(1, orders, 1, "opens the files");
        cluster.threads(1).clientReaders().block();
        cluster.threads(1).brokerReaders().block();
        cluster.threads(1).diskWorkers().block();

        assertThat(client.produce(1, orders, 1, "compressed")).isEqualTo("NONE@1");
    }

    @Test
    void smallCompressedBatchesNeedNoWorkerUnlessManyComeAtOnce() {
        TopicPartition orders = client.create("orders", List.of(1));
        client.produce(1, orders, 1, "opens the files");
        cluster.threads(1).workers().block();
        for (int offset = 1; offset <= 10; offset++) {
            assertThat(client.produce(1, orders, 1, megabyteInZstd())).isEqualTo("NONE@" + offset);
        }
        var many = new ProduceRequest.Topic(
                "orders",
                Uuid.ZERO,
                Stream.generate(() -> new ProduceRequest.Partition(0, new Records.InBuffer(megabyteInZstd())))
                        .limit(5)
                        .toList());

        var answer = client.send(1, new ProduceRequest(null, (short) 1, 30_000, List.of(many)), 9);
        cluster.simulation.runFor(1000);

        assertThat(answer).isNotDone();
        cluster.threads(1).workers().unblock();
        assertThat(cluster.simulation.resultOf(answer).responses().get(0).partitionResponses())
                .extracting(partition -> partition.baseOffset())
                .containsExactly(11L, 12L, 13L, 14L, 15L);
    }

    private ByteBuf megabyteInZstd() {
        return new BatchBuilder(Compression.of(Codec.ZSTD))
                .add(cluster.simulation.wallMillis(), null, Unpooled.wrappedBuffer(new byte[1 << 20]))
                .build();
    }

    @Test
    void aRollWaitsForNoWorkThatComputes() {
        TopicPartition orders = client.create("orders", List.of(1), "segment.bytes=1000");
        cluster.threads(1).workers().block();

        client.produce(1, orders, 1, HALF_A_SEGMENT);

        assertThat(client.produce(1, orders, 1, HALF_A_SEGMENT)).isEqualTo("NONE@1");
    }
}
