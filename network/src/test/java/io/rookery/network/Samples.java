package io.rookery.network;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Small messages whose content tells them apart. */
public final class Samples {
    public static final int PRODUCE_VERSION = 9;
    public static final int FETCH_VERSION = 12;
    public static final Reply SILENCE = new Reply.Silence();

    private Samples() {}

    public static ProduceRequest produce(ByteBuf records) {
        var partition = new ProduceRequest.Partition(0, new Records.InBuffer(records));
        return ProduceRequest.builder()
                .acks((short) -1)
                .topicData(List.of(new ProduceRequest.Topic("orders", Uuid.ZERO, List.of(partition))))
                .build();
    }

    public static ProduceRequest produce() {
        return produce(bytes(10));
    }

    public static FetchRequest fetch(int partitions, int replicaId) {
        var wanted =
                Collections.nCopies(partitions, FetchRequest.Partition.builder().build());
        return FetchRequest.builder()
                .replicaId(replicaId)
                .topics(List.of(FetchRequest.Topic.builder().partitions(wanted).build()))
                .build();
    }

    public static Reply produced(int mark) {
        return new Reply.Answer(ProduceResponse.builder().throttleTimeMs(mark).build());
    }

    public static Reply fetched(Records... records) {
        var partitions = Stream.of(records)
                .map(each -> FetchResponse.Partition.builder().records(each).build())
                .toList();
        return new Reply.Answer(FetchResponse.builder()
                .responses(List.of(
                        FetchResponse.Topic.builder().partitions(partitions).build()))
                .build());
    }

    public static ByteBuf recordsOf(Request<?> produce) {
        return bufferOf(((ProduceRequest) produce)
                .topicData()
                .get(0)
                .partitionData()
                .get(0)
                .records());
    }

    public static List<ByteBuf> recordsOf(FetchResponse response) {
        return response.responses().get(0).partitions().stream()
                .map(each -> bufferOf(each.records()))
                .toList();
    }

    /** The same bytes for the same size. */
    public static ByteBuf bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return Unpooled.wrappedBuffer(bytes);
    }

    public static RequestHeader header(Request<?> request, int correlationId) {
        int version =
                switch (request.api()) {
                    case PRODUCE -> PRODUCE_VERSION;
                    case FETCH -> FETCH_VERSION;
                    default -> request.api().maxVersion();
                };
        return new RequestHeader(request.api(), version, correlationId, "test");
    }

    /** Without the size prefix. */
    public static ByteBuf frame(Request<?> request, int correlationId) {
        ByteBuf frame = Unpooled.buffer();
        header(request, correlationId).writeRequest(request, frame, Records::copyTo);
        return frame;
    }

    public static ByteBuf prefixed(ByteBuf frame) {
        return Unpooled.buffer().writeInt(frame.readableBytes()).writeBytes(frame.slice());
    }

    private static ByteBuf bufferOf(@Nullable Records records) {
        return ((Records.InBuffer) requireNonNull(records)).buffer();
    }
}
