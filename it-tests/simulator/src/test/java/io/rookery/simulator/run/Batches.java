package io.rookery.simulator.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the batches and the Produce requests of the simulator's clients, and takes answers apart. */
final class Batches {
    /** The last version that does not mean transaction version 2. */
    static final int PRODUCE_VERSION = 11;

    private static final int TIMEOUT_MILLIS = 1500;

    private Batches() {}

    static BatchBuilder of(List<String> values) {
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        values.forEach(
                value -> builder.add(TestBatches.TIMESTAMP, null, Unpooled.wrappedBuffer(value.getBytes(UTF_8))));
        return builder;
    }

    static ProduceRequest produce(@Nullable String transactionalId, int acks, TopicPartition to, BatchBuilder batch) {
        var partition = new ProduceRequest.Partition(to.partition(), new Records.InBuffer(batch.build()));
        return new ProduceRequest(
                transactionalId,
                (short) acks,
                TIMEOUT_MILLIS,
                List.of(new ProduceRequest.Topic(to.topic(), Uuid.ZERO, List.of(partition))));
    }

    static ProduceResponse.Partition answer(ProduceResponse response) {
        return response.responses().get(0).partitionResponses().get(0);
    }

    /** Copies the whole batches, and releases the records. */
    static List<RecordBatch> take(Records records) {
        ByteBuf bytes = Unpooled.buffer(records.sizeInBytes());
        records.copyTo(bytes);
        records.release();
        List<RecordBatch> batches = new ArrayList<>();
        while (bytes.isReadable(RecordBatch.HEADER_BYTES)
                && bytes.isReadable(RecordBatch.first(bytes).sizeInBytes())) {
            batches.add(
                    RecordBatch.first(bytes.readSlice(RecordBatch.first(bytes).sizeInBytes())));
        }
        return batches;
    }
}
