package io.rookery.protocol.records;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Inflates a small zstd frame where it lies, with a decoder that the event loop keeps. It uses the library's streaming
 * mode as consumers do, since the one-shot mode takes frames that they refuse.
 */
final class SmallZstdStream extends InputStream {
    // As much as the Java consumer asks for. A frame that fits is decoded in one shot, there as here.
    private static final int CHUNK_BYTES = 16_384;

    // It belongs to the loop's thread, and is freed when that ends.
    private static final FastThreadLocal<@Nullable Decoder> SPARE = new FastThreadLocal<>() {
        @Override
        protected void onRemoval(@Nullable Decoder decoder) {
            if (decoder != null) {
                decoder.context().close();
            }
        }
    };

    private record Decoder(ZstdDecompressCtx context, ByteBuffer chunk) {}

    private final ByteBuffer source;
    private final Decoder decoder;
    private boolean ended;
    private boolean closed;

    SmallZstdStream(ByteBuf frame) {
        source = frame.nioBuffer();
        Decoder spare = SPARE.getAndSet(null);
        decoder = spare != null ? spare : new Decoder(new ZstdDecompressCtx(), ByteBuffer.allocateDirect(CHUNK_BYTES));
        decoder.context().reset();
        decoder.chunk().limit(0);
    }

    /** A decoder keeps the memory of the largest frame that it has seen, so it gets no large ones. */
    static boolean reads(ByteBuf frame) {
        return isOnLoop() && frame.isDirect() && frame.nioBufferCount() == 1 && InflationBound.isSmallZstdFrame(frame);
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(decoder.chunk().get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, decoder.chunk().remaining());
        decoder.chunk().get(target, offset, count);
        return count;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            if (isOnLoop() && SPARE.get() == null) {
                SPARE.set(decoder);
            } else {
                decoder.context().close();
            }
        }
    }

    private static boolean isOnLoop() {
        return FastThreadLocalThread.currentThreadWillCleanupFastThreadLocals();
    }

    private boolean hasMore() throws IOException {
        if (closed) {
            throw new IOException("the stream is closed");
        }
        ByteBuffer chunk = decoder.chunk();
        while (!chunk.hasRemaining() && !ended) {
            try {
                // It fails rather than make no progress for long.
                ended = decoder.context().decompressDirectByteBufferStream(chunk.clear(), source);
            } catch (ZstdException damaged) {
                throw new IOException(damaged.getMessage(), damaged);
            } finally {
                chunk.flip();
            }
        }
        return chunk.hasRemaining();
    }
}
