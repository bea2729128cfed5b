package io.rookery.benchmarks.micro;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;

/** Batches in direct memory, where a broker finds them. */
final class BenchmarkBatches {
    private static final int VALUE_BYTES = 100;

    private BenchmarkBatches() {}

    static ByteBuf of(int records) {
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        for (int i = 0; i < records; i++) {
            builder.add(System.currentTimeMillis(), null, Unpooled.wrappedBuffer(new byte[VALUE_BYTES]));
        }
        ByteBuf built = builder.build();
        try {
            return Unpooled.directBuffer(built.readableBytes()).writeBytes(built);
        } finally {
            built.release();
        }
    }
}
