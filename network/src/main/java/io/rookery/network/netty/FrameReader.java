package io.rookery.network.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.rookery.network.pipeline.ServerPipeline;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.message.Api;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one connection's bytes into frames. It also chooses the buffers that the socket is read into, so that the rest
 * of an unfinished frame lands in that frame's own buffer and need not be copied there.
 */
final class FrameReader extends DefaultMaxMessagesRecvByteBufAllocator {
    static final int MIN_READ_BYTES = ServerPipeline.MIN_FRAME_MEMORY_BYTES;
    private static final int READS_PER_TURN = 8;
    private static final int MAX_READ_BYTES = 65_536;
    private static final int GROWTH = 4;
    private static final int LAST_GROWTH = 32;
    private static final int MAX_STEP_BYTES = 16 << 20;
    private static final int TLS_HANDSHAKE = 0x1603;

    private final ByteBufAllocator allocator;
    private final int maxFrameBytes;
    private final MemoryBudget.Account account;
    private final Consumer<ByteBuf> frames;
    private int minBytes = 1;
    private int maxBytes;
    private int readBytes = MIN_READ_BYTES;
    private int prefixBytes;
    private int size;
    private int arrivedAtLastProgress;
    private @Nullable ByteBuf unfinished;
    private boolean closed;

    /** The consumer takes over each frame, without its size prefix. */
    FrameReader(ByteBufAllocator allocator, int maxFrameBytes, MemoryBudget.Account account, Consumer<ByteBuf> frames) {
        super(READS_PER_TURN);
        this.account = account;
        this.allocator = allocator;
        this.maxFrameBytes = maxFrameBytes;
        maxBytes = maxFrameBytes;
        this.frames = frames;
    }

    @Override
    public ExtendedHandle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public int guess() {
                return readBytes;
            }

            @Override
            public ByteBuf allocate(ByteBufAllocator ignored) {
                return nextBuffer();
            }
        };
    }

    /** Where the next read belongs. The caller releases it, or passes it to {@link #read}. */
    ByteBuf nextBuffer() {
        return unfinished == null
                ? allocator.directBuffer(readBytes)
                : withRoomFor(1).retain();
    }

    /** Lowers the limit, or lifts that again, from the next frame on. */
    void limitUntilLogin(int maxLoginBytes, boolean mayBeEmpty) {
        minBytes = mayBeEmpty ? 0 : 1;
        maxBytes = Math.min(maxFrameBytes, maxLoginBytes);
    }

    boolean isBetweenFrames() {
        return prefixBytes == 0;
    }

    /** Takes over the bytes. A size that no frame may have is a {@link MalformedMessageException}. */
    @SuppressWarnings("ReferenceEquality")
    void read(ByteBuf bytes) {
        try {
            if (bytes == unfinished) {
                emitIfWhole(bytes);
            } else {
                readBytes = Math.max(
                        MIN_READ_BYTES,
                        Math.min(MAX_READ_BYTES, GROWTH * Integer.highestOneBit(bytes.readableBytes())));
                split(bytes);
            }
        } finally {
            bytes.release();
        }
    }

    /** Drops any unfinished frame, and all that is read later. */
    void close() {
        closed = true;
        account.close();
        if (unfinished != null) {
            unfinished.release();
            unfinished = null;
        }
    }

    private void split(ByteBuf bytes) {
        while (bytes.isReadable() && !closed) {
            if (prefixBytes < Integer.BYTES) {
                size = (size << Byte.SIZE) | bytes.readUnsignedByte();
                if (++prefixBytes == Integer.BYTES) {
                    checkSize();
                }
            } else if (unfinished == null && bytes.isReadable(size)) {
                emit(bytes.readRetainedSlice(size));
            } else {
                int count = Math.min(bytes.readableBytes(), size - arrived());
                emitIfWhole(withRoomFor(count).writeBytes(bytes, count));
            }
        }
    }

    private void checkSize() {
        if (size < minBytes || size > maxBytes) {
            close();
            throw new MalformedMessageException(describeSize());
        }
        if (size == 0) {
            emit(Unpooled.EMPTY_BUFFER);
        }
    }

    private void emitIfWhole(ByteBuf frame) {
        if (frame.readableBytes() == size) {
            unfinished = null;
            arrivedAtLastProgress = 0;
            account.giveBack();
            emit(frame);
        } else if (arrived() - arrivedAtLastProgress >= MAX_READ_BYTES) {
            // A trickle does not count, or it could keep its memory for ever.
            arrivedAtLastProgress = arrived();
            account.progressed();
        }
    }

    private void emit(ByteBuf frame) {
        prefixBytes = 0;
        frames.accept(frame);
    }

    private int arrived() {
        return unfinished == null ? 0 : unfinished.writerIndex();
    }

    private ByteBuf withRoomFor(int count) {
        if (unfinished == null) {
            unfinished = allocator.directBuffer(charge(capacityFor(count)), size);
        } else if (!unfinished.isWritable(count)) {
            unfinished.capacity(charge(capacityFor(arrived() + count)));
        }
        return unfinished;
    }

    private int charge(int capacity) {
        if (capacity > MIN_READ_BYTES) {
            account.hold(capacity, size, size <= MAX_READ_BYTES || isInterBroker());
        }
        return capacity;
    }

    /** Whether replication or control may depend on the unfinished request. */
    private boolean isInterBroker() {
        return unfinished != null
                && arrived() >= Short.BYTES
                && Api.of(unfinished.getShort(0))
                        .filter(api -> switch (api) {
                            case FETCH, LEADER_AND_ISR, UPDATE_METADATA, STOP_REPLICA, ALTER_PARTITION -> true;
                            default -> false;
                        })
                        .isPresent();
    }

    // Memory follows the bytes that have come, not the size announced. The last step may be the longest, so that most
    // of a frame is never copied.
    private int capacityFor(long bytes) {
        long bound = bytes + Math.max(MAX_STEP_BYTES, bytes);
        long reach = Math.min(bound, Math.max(MIN_READ_BYTES, LAST_GROWTH * bytes));
        return size <= reach ? size : (int) Math.min(bound, Math.max(MIN_READ_BYTES, GROWTH * bytes));
    }

    private String describeSize() {
        if (size >>> Short.SIZE == TLS_HANDSHAKE) {
            return "it looks like TLS, but the listener has none. Check the client's security.protocol";
        }
        String text = new String(ByteBuffer.allocate(Integer.BYTES).putInt(size).array(), StandardCharsets.US_ASCII);
        return switch (text) {
            case "GET ", "HEAD", "POST", "PUT ", "DELE", "OPTI", "PRI " ->
                "it looks like HTTP, but this port speaks Kafka's protocol";
            default ->
                size <= 0
                        ? "a frame cannot have " + size + " bytes"
                        : "a frame of %d bytes is over the limit of %d. Send less, or raise %s"
                                .formatted(
                                        size,
                                        maxBytes,
                                        maxBytes < maxFrameBytes
                                                ? "sasl.server.max.receive.size"
                                                : "socket.request.max.bytes");
        };
    }
}
