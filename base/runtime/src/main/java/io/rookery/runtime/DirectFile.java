package io.rookery.runtime;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A real file that is read with direct I/O, which takes only whole blocks. It cannot be changed. */
final class DirectFile implements DiskFile {
    private static final int BUFFER_BYTES = 512 << 10;

    private final FileChannel channel;
    private final int blockBytes;
    private final AtomicReference<@Nullable ByteBuffer> spare;

    private DirectFile(FileChannel channel, int blockBytes, AtomicReference<@Nullable ByteBuffer> spare) {
        this.channel = channel;
        this.spare = spare;
        this.blockBytes = blockBytes;
    }

    /** The spare buffer is shared with other files: only the collector could free one. */
    static DiskFile open(Path file, AtomicReference<@Nullable ByteBuffer> spare) throws IOException {
        try {
            // Naming the class would be a warning that no annotation can silence.
            var direct = (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
            int blockBytes = Math.toIntExact(Files.getFileStore(file).getBlockSize());
            return tried(new DirectFile(FileChannel.open(file, StandardOpenOption.READ, direct), blockBytes, spare));
        } catch (ReflectiveOperationException
                | UnsupportedOperationException
                | IllegalArgumentException
                | IOException unsupported) {
            // Whatever is wrong with the file itself shows again here.
            return new ChannelFile(FileChannel.open(file, StandardOpenOption.READ));
        }
    }

    /** A file system may open a file for direct I/O and then refuse every read, which would look like a dead device. */
    static DiskFile tried(DiskFile direct) throws IOException {
        try {
            direct.read(ByteBuffer.allocate((int) Math.min(1, direct.size())), 0);
            return direct;
        } catch (IOException | IllegalArgumentException refused) {
            direct.close();
            throw refused;
        }
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
        ByteBuffer blocks = spare.getAndSet(null);
        if (blocks == null || blocks.alignmentOffset(0, blockBytes) != 0 || blocks.capacity() < blockBytes) {
            // Given any other, Java 17 makes an aligned buffer of its own, and then fails to free it.
            blocks = ByteBuffer.allocateDirect(BUFFER_BYTES + 2 * blockBytes).alignedSlice(blockBytes);
        }
        try {
            long next = position;
            while (target.hasRemaining()) {
                next += readThrough(blocks, target, next);
            }
        } finally {
            spare.set(blocks);
        }
    }

    private int readThrough(ByteBuffer blocks, ByteBuffer target, long position) throws IOException {
        int lead = (int) (position % blockBytes);
        int count = Math.min(target.remaining(), blocks.capacity() / blockBytes * blockBytes - lead);
        int needed = lead + count;
        blocks.clear().limit((needed + blockBytes - 1) / blockBytes * blockBytes);
        while (blocks.position() < needed) {
            // Only the end of the file stops a read inside a block.
            if (blocks.position() % blockBytes != 0 || channel.read(blocks, position - lead + blocks.position()) < 0) {
                throw new EOFException("The file ends at byte " + channel.size());
            }
        }
        target.put(blocks.limit(needed).position(lead));
        return count;
    }

    @Override
    public void write(ByteBuffer source, long position) {
        throw new NonWritableChannelException();
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void resize(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public void sync() {
        throw new NonWritableChannelException();
    }

    @Override
    public Optional<FileChannel> channel() {
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
