package io.rookery.benchmarks.micro;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A Produce request of one small record, and its answer. */
@State(Scope.Thread)
public class CodecBenchmark {
    private final RequestHeader header = new RequestHeader(Api.PRODUCE, 11, 1, "producer-1");
    private final ByteBuf request = Unpooled.directBuffer();
    private final ByteBuf reply = Unpooled.directBuffer();
    private final ProduceResponse response = ProduceResponse.builder()
            .responses(
                    List.of(new ProduceResponse.Topic("orders", Uuid.ZERO, List.of(ProduceResponse.Partition.DEFAULT))))
            .build();

    @Setup
    public void encodeTheRequest() {
        var partition = new ProduceRequest.Partition(0, new Records.InBuffer(BenchmarkBatches.of(1)));
        var topic = new ProduceRequest.Topic("orders", Uuid.ZERO, List.of(partition));
        header.writeRequest(ProduceRequest.builder().topicData(List.of(topic)).build(), request, Records::copyTo);
    }

    @Benchmark
    public Request<?> decodeRequest() {
        Request<?> decoded = RequestHeader.read(request.readerIndex(0)).readRequest(request);
        decoded.release();
        return decoded;
    }

    @Benchmark
    public ByteBuf encodeResponse() {
        header.writeResponse(response, reply.clear(), Records::copyTo);
        return reply;
    }
}
