package io.rookery.protocol.records;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.SnappyOutputStream;

/** The libraries' streams, in the framings that Kafka's clients use. A native library loads with its first stream. */
final class CodecStreams {
    private static final int GZIP_BUFFER_BYTES = 8192;

    private CodecStreams() {}

    /** The batch's records as they were before compression. The reader enforces the limit, where it can do so in time. */
    static InputStream inflate(RecordBatch batch, long maxInflatedBytes) throws IOException {
        ByteBuf records = batch.buffer().slice(batch.start() + RecordBatch.HEADER_BYTES, batch.recordBytes());
        return inflate(batch.codec(), records, maxInflatedBytes);
    }

    static InputStream inflate(Codec codec, ByteBuf records, long maxInflatedBytes) throws IOException {
        return switch (codec) {
            case NONE -> new ByteBufInputStream(records);
            case GZIP -> new GZIPInputStream(new ByteBufInputStream(records), GZIP_BUFFER_BYTES);
            case SNAPPY -> new SnappyBlocks(records, maxInflatedBytes);
            case LZ4 -> new Lz4Blocks(records);
            // The library accepts windows of up to 128 MiB, which the Java client announces at its highest level.
            case ZSTD -> new ZstdInputStreamNoFinalizer(new ByteBufInputStream(records), RecyclingBufferPool.INSTANCE);
        };
    }

    static OutputStream deflate(Compression compression, OutputStream target) throws IOException {
        return switch (compression.codec()) {
            case NONE -> target;
            case GZIP -> new LevelledGzip(target, compression.level());
            case SNAPPY -> new SnappyOutputStream(target);
            case LZ4 -> deflateLz4(target, compression.level());
            case ZSTD -> new ZstdOutputStreamNoFinalizer(target, RecyclingBufferPool.INSTANCE, compression.level());
        };
    }

    private static OutputStream deflateLz4(OutputStream target, int level) throws IOException {
        LZ4Factory lz4 = LZ4Factory.fastestInstance();
        return new LZ4FrameOutputStream(
                target,
                LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
                -1,
                level == Compression.DEFAULT_LZ4_LEVEL ? lz4.fastCompressor() : lz4.highCompressor(level),
                XXHashFactory.fastestInstance().hash32(),
                LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
    }

    private static final class LevelledGzip extends GZIPOutputStream {
        LevelledGzip(OutputStream target, int level) throws IOException {
            super(target, GZIP_BUFFER_BYTES);
            def.setLevel(level);
        }
    }
}
