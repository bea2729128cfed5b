package io.rookery.tiering.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Reads content once from start to end. It withholds the last piece of content that fails its checksum. */
public final class ContentCursor {
    public static final int PIECE_BYTES = 256 << 10;

    private final ObjectContent content;
    private final CRC32C checksum = new CRC32C();
    private long position;

    public ContentCursor(ObjectContent content) {
        this.content = content;
    }

    public boolean hasNext() {
        return position < content.size();
    }

    /** Puts the next piece in the buffer, ready to be read. It may wait for a disk. */
    public ByteBuffer next(ByteBuffer buffer) {
        buffer.clear().limit((int) Math.min(buffer.capacity(), content.size() - position));
        try {
            content.read(buffer, position);
        } catch (IOException failure) {
            throw new ObjectStoreException(
                    ObjectStoreException.Kind.PASSING, "What was to be stored cannot be read: " + failure);
        }
        position += buffer.flip().remaining();
        checksum.update(buffer.duplicate());
        if (!hasNext() && (int) checksum.getValue() != content.crc32c()) {
            throw new ObjectStoreException(
                    ObjectStoreException.Kind.PASSING,
                    "What was to be stored has changed since its checksum was taken. A disk may be failing.");
        }
        return buffer;
    }

    /** A buffer that suits the next piece. */
    public ByteBuffer newBuffer() {
        return ByteBuffer.allocate((int) Math.min(PIECE_BYTES, content.size() - position));
    }
}
