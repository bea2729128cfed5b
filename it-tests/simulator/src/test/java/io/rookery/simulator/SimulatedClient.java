package io.rookery.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.network.ClientSecurity;
import io.rookery.network.Transport;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.records.TestBatches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Speaks the protocol to chosen brokers of a simulated cluster, over one connection to each. */
public final class SimulatedClient {
    public static final int ALL = -1;
    private static final int TIMEOUT_MILLIS = 120_000;

    private final SimulatedCluster cluster;
    private final Transport transport;
    private final Map<Integer, RequestChannel> channels = new HashMap<>();
    private String clientId = "test";

    public SimulatedClient(SimulatedCluster cluster, Transport transport) {
        this.cluster = cluster;
        this.transport = transport;
    }

    /** For the connections that it has yet to open. */
    public SimulatedClient named(String id) {
        clientId = id;
        return this;
    }

    public <R extends Response> CompletableFuture<R> send(int broker, Request<R> request, int version) {
        return channels.computeIfAbsent(
                        broker,
                        id -> transport.connect(
                                new Address(SimulatedCluster.host(id), SimulatedCluster.PORT),
                                ClientSecurity.NONE,
                                clientId,
                                TIMEOUT_MILLIS))
                .send(request, version)
                .toCompletableFuture();
    }

    public <R extends Response> R call(int broker, Request<R> request, int version) {
        return cluster.simulation.resultOf(send(broker, request, version));
    }

    public <R extends Response> R call(int broker, Request<R> request) {
        return call(broker, request, latestByName(request.api()));
    }

    /** Scenarios name their topics, which the last version of these APIs does not. */
    public static int latestByName(Api api) {
        return switch (api) {
            case PRODUCE, OFFSET_COMMIT, OFFSET_FETCH, TXN_OFFSET_COMMIT -> api.maxVersion() - 1;
            default -> api.maxVersion();
        };
    }

    public void close() {
        channels.values().forEach(RequestChannel::close);
    }

    public MetadataResponse metadata(int broker) {
        return call(broker, MetadataRequest.DEFAULT);
    }

    public int controller() {
        return metadata(cluster.running().iterator().next()).controllerId();
    }

    /** A topic of one partition; the configs are "key=value". */
    public TopicPartition create(String topic, List<Integer> replicas, String... configs) {
        var wanted = CreateTopicsRequest.Topic.builder()
                .name(topic)
                .numPartitions(-1)
                .replicationFactor((short) -1)
                .assignments(List.of(new CreateTopicsRequest.Assignment(0, replicas)))
                .configs(Stream.of(configs)
                        .map(pair -> pair.split("="))
                        .map(pair -> new CreateTopicsRequest.Config(pair[0], pair[1]))
                        .toList());
        var created = call(
                controller(),
                CreateTopicsRequest.builder().topics(List.of(wanted.build())).build());
        assertThat(created.topics().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        return new TopicPartition(topic, 0);
    }

    public static ProduceRequest produceRequest(TopicPartition id, int acks, ByteBuf batch) {
        var partition = new ProduceRequest.Partition(id.partition(), new Records.InBuffer(batch));
        return new ProduceRequest(
                null,
                (short) acks,
                TIMEOUT_MILLIS / 2,
                List.of(new ProduceRequest.Topic(id.topic(), Uuid.ZERO, List.of(partition))));
    }

    /** The outcome reads as "NONE@5". */
    public CompletableFuture<String> startProduce(int broker, TopicPartition id, int acks, ByteBuf batch) {
        return send(broker, produceRequest(id, acks, batch), latestByName(Api.PRODUCE))
                .thenApply(SimulatedClient::only)
                .thenApply(answer -> answer.errorCode() + "@" + answer.baseOffset());
    }

    public String produce(int broker, TopicPartition id, int acks, ByteBuf batch) {
        return cluster.simulation.resultOf(startProduce(broker, id, acks, batch));
    }

    public String produce(int broker, TopicPartition id, int acks, String value) {
        return produce(broker, id, acks, TestBatches.at(cluster.simulation.wallMillis(), value));
    }

    public static ProduceResponse.Partition only(ProduceResponse response) {
        return response.responses().get(0).partitionResponses().get(0);
    }

    public static FetchResponse.Partition only(FetchResponse response) {
        return response.responses().get(0).partitions().get(0);
    }

    public static FetchRequest.Topic position(TopicPartition id, long offset) {
        return new FetchRequest.Topic(
                id.topic(),
                Uuid.ZERO,
                List.of(FetchRequest.Partition.builder()
                        .partition(id.partition())
                        .fetchOffset(offset)
                        .partitionMaxBytes(1 << 20)
                        .build()));
    }

    /** For version 12, the last that names topics. */
    public static FetchRequest.Builder fetchRequest(FetchRequest.Topic... positions) {
        return FetchRequest.builder().topics(List.of(positions));
    }

    public FetchResponse fetch(int broker, FetchRequest.Builder request) {
        return call(broker, request.build(), 12);
    }

    public List<String> read(int broker, TopicPartition id) {
        FetchResponse.Partition answer = only(fetch(broker, fetchRequest(position(id, 0))));
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        return values(answer);
    }

    public static List<String> values(FetchResponse.Partition answer) {
        try {
            return TestBatches.values(answer.records());
        } finally {
            answer.release();
        }
    }

    public ListOffsetsResponse.Partition listOffset(int broker, TopicPartition id, long timestamp) {
        var asked = ListOffsetsRequest.Partition.builder()
                .partitionIndex(id.partition())
                .timestamp(timestamp)
                .build();
        return call(
                        broker,
                        new ListOffsetsRequest(
                                -1, (byte) 0, List.of(new ListOffsetsRequest.Topic(id.topic(), List.of(asked))), 0))
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }
}
