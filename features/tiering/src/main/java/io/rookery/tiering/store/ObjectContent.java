package io.rookery.tiering.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The bytes of a new object. They can be read in any order, more than once, and by several threads. */
public interface ObjectContent {
    long size();

    /** Of all the bytes, as they should be. A read from a failing disk can give others. */
    int crc32c();

    /** Fills the buffer from the position on. It may wait for a disk, so no event loop may call it. */
    void read(ByteBuffer target, long position) throws IOException;

    /** The caller must not change the array afterwards. */
    static ObjectContent of(byte[] bytes) {
        var checksum = new CRC32C();
        checksum.update(bytes);
        return new ObjectContent() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public int crc32c() {
                return (int) checksum.getValue();
            }

            @Override
            public void read(ByteBuffer target, long position) {
                target.put(bytes, Math.toIntExact(position), target.remaining());
            }
        };
    }
}
