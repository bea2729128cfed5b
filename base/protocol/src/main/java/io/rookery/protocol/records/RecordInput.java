package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The bytes of a batch's records: in place if they are not compressed, else through a window that slides on. */
final class RecordInput implements AutoCloseable {
    private static final int WINDOW_BYTES = 8192;
    private static final int VARINT_BITS = 35;
    private static final int VARLONG_BITS = 70;
    private static final long NOTHING = Long.MAX_VALUE;

    private final @Nullable InputStream inflater;
    private final long maxInflatedBytes;
    private ByteBuffer window;
    private long windowStart;
    private int index;
    private int limit;
    private long keptFrom = NOTHING;

    RecordInput(RecordBatch batch, long maxInflatedBytes) {
        this(
                batch.codec(),
                batch.buffer(),
                batch.start() + RecordBatch.HEADER_BYTES,
                batch.recordBytes(),
                maxInflatedBytes);
    }

    RecordInput(Codec codec, ByteBuf buffer, int start, int length, long maxInflatedBytes) {
        this.maxInflatedBytes = maxInflatedBytes;
        if (codec == Codec.NONE) {
            inflater = null;
            limit = length;
            window = buffer.nioBuffer(start, length).slice();
        } else {
            window = ByteBuffer.allocate(WINDOW_BYTES);
            try {
                inflater = CodecStreams.inflate(codec, buffer.slice(start, length), maxInflatedBytes);
            } catch (IOException failure) {
                throw undecodable(failure);
            }
        }
    }

    static ApiException damaged(String problem) {
        return new ApiException(ErrorCode.INVALID_RECORD, "The batch's records are malformed: " + problem + ".");
    }

    static ApiException tooLarge(long maxInflatedBytes) {
        return new ApiException(
                ErrorCode.MESSAGE_TOO_LARGE,
                "The batch holds more than %d bytes once decompressed. Send smaller batches, or raise rookery.max.inflated.batch.bytes."
                        .formatted(maxInflatedBytes));
    }

    /** How many bytes have been read or skipped. */
    long position() {
        return windowStart + index;
    }

    boolean hasMore() {
        return index < limit || refill();
    }

    /** Whether the compression's framing so far is one that only some clients read. */
    boolean isIrregular() {
        return inflater instanceof BlockStream blocks && blocks.isIrregular();
    }

    /** Keeps the bytes from here on for {@link #view}, and lets go of those before. */
    void keepFromHere() {
        keptFrom = position();
    }

    ByteBuf view(long position, int length) {
        return Unpooled.wrappedBuffer(window.slice((int) (position - windowStart), length));
    }

    /** Holds the kept bytes, until more are inflated. */
    ByteBuffer window() {
        return window;
    }

    /** Where in the {@link #window} the bytes begin that were just passed. A null's length counts as none. */
    int indexOfLast(int length) {
        return index - Math.max(length, 0);
    }

    /** The position must be among the kept bytes. */
    void moveTo(long position) {
        index = (int) (position - windowStart);
    }

    byte int8() {
        requireMore();
        return window.get(index++);
    }

    int varint() {
        int zigzag = (int) unsigned(VARINT_BITS);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    long varlong() {
        long zigzag = unsigned(VARLONG_BITS);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    void skip(int length) {
        int left = length;
        while (left > limit - index) {
            left -= limit - index;
            index = limit;
            requireMore();
        }
        index += left;
    }

    @Override
    public void close() {
        if (inflater != null) {
            try {
                inflater.close();
            } catch (IOException failure) {
                throw undecodable(failure);
            }
        }
    }

    private long unsigned(int maxBits) {
        long value = 0;
        for (int shift = 0; shift < maxBits; shift += 7) {
            byte next = int8();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw damaged("a varint is too long");
    }

    private void requireMore() {
        if (!hasMore()) {
            throw damaged("they end before the last record does");
        }
    }

    private boolean refill() {
        if (inflater == null) {
            return false;
        }
        makeRoom();
        int count;
        try {
            count = inflater.readNBytes(window.array(), limit, window.capacity() - limit);
        } catch (ApiException refusal) {
            throw refusal;
        } catch (IOException | RuntimeException failure) {
            // Some of the libraries report bad input with unchecked exceptions.
            throw undecodable(failure);
        }
        limit += count;
        if (windowStart + limit > maxInflatedBytes) {
            throw tooLarge(maxInflatedBytes);
        }
        return count > 0;
    }

    private void makeRoom() {
        int dropped = (int) Math.min(limit, keptFrom - windowStart);
        int kept = limit - dropped;
        ByteBuffer next = kept > window.capacity() / 2 ? ByteBuffer.allocate(2 * window.capacity()) : window;
        System.arraycopy(window.array(), dropped, next.array(), 0, kept);
        window = next;
        windowStart += dropped;
        index = kept;
        limit = kept;
    }

    private static ApiException undecodable(Exception failure) {
        return damaged("they cannot be decompressed (" + Objects.toString(failure.getMessage(), "cut short") + ")");
    }
}
