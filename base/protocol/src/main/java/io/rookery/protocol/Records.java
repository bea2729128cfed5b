package io.rookery.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Record batches, back to back, in a buffer or in a file. Their owner releases them exactly once. */
public sealed interface Records {
    Records EMPTY = new InBuffer(Unpooled.EMPTY_BUFFER);

    int sizeInBytes();

    /** Appends the bytes to the target; a failed read of a file is an {@link java.io.UncheckedIOException}. */
    void copyTo(ByteBuf target);

    void release();

    /** The readable bytes of a buffer. */
    record InBuffer(ByteBuf buffer) implements Records {
        @Override
        public int sizeInBytes() {
            return buffer.readableBytes();
        }

        @Override
        public void copyTo(ByteBuf target) {
            target.writeBytes(buffer, buffer.readerIndex(), buffer.readableBytes());
        }

        @Override
        public void release() {
            buffer.release();
        }
    }

    /** A stretch of a file, which stays open until {@code onRelease} has run. */
    record InFile(DiskFile file, long position, int sizeInBytes, Runnable onRelease) implements Records {
        @Override
        public void copyTo(ByteBuf target) {
            target.ensureWritable(sizeInBytes);
            try {
                file.read(target.nioBuffer(target.writerIndex(), sizeInBytes), position);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            target.writerIndex(target.writerIndex() + sizeInBytes);
        }

        @Override
        public void release() {
            onRelease.run();
        }
    }
}
