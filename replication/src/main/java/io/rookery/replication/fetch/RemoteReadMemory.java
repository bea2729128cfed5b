package io.rookery.replication.fetch;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.rookery.replication.replica.RemoteLog;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Pooled buffers off the heap for one read of remote records. On the heap, the collector would copy an answer while it
 * waits for its consumer, and the event loop would copy it once more to send it.
 */
final class RemoteReadMemory implements RemoteLog.Memory {
    static final int MIN_POOLED_BYTES = 64 << 10;

    private final ByteBufAllocator allocator;
    private final int maxPooledBytes;
    private final Queue<ByteBuf> buffers = new ConcurrentLinkedQueue<>();

    RemoteReadMemory(ByteBufAllocator allocator, int maxPooledBytes) {
        this.allocator = allocator;
        this.maxPooledBytes = maxPooledBytes;
    }

    @Override
    public ByteBuf allocate(int bytes) {
        if (bytes < MIN_POOLED_BYTES || bytes > maxPooledBytes) {
            return HEAP.allocate(bytes);
        }
        ByteBuf buffer = allocator.directBuffer(bytes, bytes).writerIndex(bytes);
        buffers.add(buffer);
        return buffer;
    }

    /** Once the read has ended. What an answer has retained stays until that is released. */
    void release() {
        buffers.forEach(ByteBuf::release);
        buffers.clear();
    }
}
