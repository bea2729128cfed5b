package io.rookery.runtime;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Optional;

/** An open file. It has no cursor, so threads may share it. */
public interface DiskFile extends Closeable {
    /** Fills the buffer from the position on; a file that ends first is an {@link java.io.EOFException}. */
    void read(ByteBuffer target, long position) throws IOException;

    /** Writes all that remains in the buffer. */
    void write(ByteBuffer source, long position) throws IOException;

    long size() throws IOException;

    /** Cuts the file, or extends it with zeros. */
    void resize(long size) throws IOException;

    /** Returns once everything written so far would survive a power failure. */
    void sync() throws IOException;

    /** The operating system's handle, for sendfile alone. A simulated file has none. */
    Optional<FileChannel> channel();
}
