package io.rookery.broker.produce;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static io.rookery.simulator.SimulatedClient.produceRequest;
import static io.rookery.simulator.SimulatedClient.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The versions of Produce and Fetch that carry record formats 0 and 1. */
class OldClientsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3).start(1, 2);
    private final SimulatedClient client = cluster.newClient();

    @ParameterizedTest
    @CsvSource({"0, 0, NONE", "1, 0, LZ4", "2, 1, GZIP"})
    void messagesAreStoredInFormat2(int version, int magic, Codec codec) {
        TopicPartition orders = client.create("orders", List.of(1, 2), "compression.type=snappy");

        assertThat(produce(orders, version, TestBatches.old(magic, codec, 0, TestBatches.of("a", "b"))))
                .isEqualTo("NONE@0");
        assertThat(produce(orders, version, TestBatches.old(magic, codec, 0, TestBatches.of("c"))))
                .isEqualTo("NONE@2");

        assertThat(cluster.logOn(2, orders)).containsExactly("a", "b", "c");
        RecordBatch stored = RecordBatch.first(cluster.bytesOn(2, orders));
        assertThat(List.of((int) stored.magic(), stored.codecId())).containsExactly(2, Codec.SNAPPY.id());
    }

    @ParameterizedTest
    @CsvSource({
        "3, retention.ms=1000, INVALID_RECORD",
        "2, cleanup.policy=compact, INVALID_RECORD",
        "2, max.message.bytes=60, MESSAGE_TOO_LARGE"
    })
    void theUsualRulesApply(int version, String setting, ErrorCode expected) {
        TopicPartition orders = client.create("orders", List.of(1), setting);

        assertThat(produce(orders, version, TestBatches.old(1, Codec.NONE, 0, TestBatches.of("a"))))
                .isEqualTo(expected + "@-1");
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 0", "2, 1", "3, 1"})
    void aWaitingFetchGetsTheFormatOfItsVersion(int version, int magic) {
        TopicPartition orders = client.create("orders", List.of(1, 2));
        var waiting = client.send(
                1,
                fetchRequest(position(orders, 0)).minBytes(1).maxWaitMs(60_000).build(),
                version);
        cluster.simulation.runFor(100);
        cluster.newClient().produce(1, orders, ALL, TestBatches.of("a", "b"));

        FetchResponse.Partition answer = only(cluster.simulation.resultOf(waiting));

        assertThat(((Records.InBuffer) answer.records()).buffer())
                .isEqualTo(TestBatches.old(magic, Codec.NONE, 0, TestBatches.of("a", "b")));
        answer.release();
        assertThat(values(fetch(orders, 1, version))).containsExactly("b");
    }

    @ParameterizedTest
    @CsvSource({
        "message.downconversion.enable=false, UNSUPPORTED_VERSION",
        "compression.type=zstd, UNSUPPORTED_COMPRESSION_TYPE"
    })
    void someTopicsAreOnlyForNewerConsumers(String setting, ErrorCode expected) {
        TopicPartition orders = client.create("orders", List.of(1), setting);
        client.produce(1, orders, ALL, "a");

        assertThat(fetch(orders, 0, 3).errorCode()).isEqualTo(expected);
        assertThat(client.read(1, orders)).containsExactly("a");
    }

    @Test
    void aReaderGetsPastAMarkerThatEndsASegment() {
        TopicPartition orders = client.create("orders", List.of(1), "segment.bytes=100");
        var marker = WriteTxnMarkersRequest.Marker.builder()
                .producerId(9)
                .topics(List.of(new WriteTxnMarkersRequest.Topic(orders.topic(), List.of(0))));
        client.call(1, new WriteTxnMarkersRequest(List.of(marker.build())));
        assertThat(values(fetch(orders, 0, 3))).isEmpty();

        assertThat(client.produce(1, orders, ALL, "a")).isEqualTo("NONE@1");

        assertThat(values(fetch(orders, 0, 3))).containsExactly("a");
    }

    @Test
    void aResponseIsBoundedHoweverMuchIsAskedFor() {
        TopicPartition orders = client.create("orders", List.of(1));
        String[] tiny = Collections.nCopies(80_000, "a").toArray(String[]::new);
        client.produce(1, orders, ALL, TestBatches.of(tiny));
        client.produce(1, orders, ALL, TestBatches.of(tiny));
        var everything = FetchRequest.Partition.builder()
                .partitionMaxBytes(Integer.MAX_VALUE)
                .build();

        FetchResponse response = client.call(
                1,
                fetchRequest(new FetchRequest.Topic("orders", Uuid.ZERO, List.of(everything)))
                        .build(),
                2);

        assertThat(only(response).records().sizeInBytes()).isBetween((4 << 20) - 35, 4 << 20);
        response.release();
    }

    private String produce(TopicPartition id, int version, ByteBuf messages) {
        ProduceResponse.Partition answer = only(client.call(1, produceRequest(id, ALL, messages), version));
        return answer.errorCode() + "@" + answer.baseOffset();
    }

    private FetchResponse.Partition fetch(TopicPartition id, long offset, int version) {
        return only(client.call(1, fetchRequest(position(id, offset)).build(), version));
    }
}
