package io.rookery.network.netty;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.DefaultFileRegion;
import io.rookery.network.pipeline.ConnectionChannel;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Gathers the frames of one loop turn in one buffer. Long runs of records stay where they are, in a file or not. */
final class FrameWriter implements ConnectionChannel {
    private static final int MIN_BUFFER_BYTES = 512;
    private static final int MAX_INITIAL_BYTES = 32_768;
    // Below this, copying is cheaper than the two system calls that sendfile adds.
    private static final int MIN_SPLICE_BYTES = 32_768;
    // An answer for very many partitions must not be copied whole into memory.
    private static final int CROWDED_BUFFER_BYTES = 1 << 20;
    private static final int MIN_CROWDED_SPLICE_BYTES = 4096;

    // For answers, which can be far larger than what asks for them. Records that stay where they are do not count.
    private static final int MAX_BUFFER_BYTES = 128 << 20;

    /** Records that belong at an index of the buffer. */
    private record Splice(int index, Records records) {}

    private final Channel channel;
    private final @Nullable ConnectionBacklog backlog;
    private final BiConsumer<Records, ByteBuf> recordsSink = this::place;
    private final List<Splice> splices = new ArrayList<>(0);
    private final List<Message> spliced = new ArrayList<>(0);
    private @Nullable ByteBuf buffer;
    private int initialBytes = MIN_BUFFER_BYTES;

    FrameWriter(Channel channel) {
        this(channel, null);
    }

    /** The backlog counts the memory that an accepted connection holds up. */
    FrameWriter(Channel channel, @Nullable ConnectionBacklog backlog) {
        this.channel = channel;
        this.backlog = backlog;
    }

    @Override
    public int write(RequestHeader header, Message message) {
        int firstSplice = splices.size();
        try {
            if (buffer == null) {
                buffer = channel.alloc()
                        .directBuffer(initialBytes, message instanceof Response ? MAX_BUFFER_BYTES : Integer.MAX_VALUE);
            }
            return encode(header, message, buffer);
        } finally {
            if (splices.size() > firstSplice) {
                spliced.add(message);
            } else {
                message.release();
            }
        }
    }

    @Override
    public void flush(Runnable onSent) {
        ByteBuf frames = requireNonNull(buffer);
        buffer = null;
        int memory = frames.capacity();
        initialBytes = Math.max(
                MIN_BUFFER_BYTES, Math.min(MAX_INITIAL_BYTES, 2 * Integer.highestOneBit(frames.writerIndex())));
        for (Splice splice : splices) {
            channel.write(frames.readRetainedSlice(splice.index() - frames.readerIndex()));
            writeInPlace(splice.records());
        }
        splices.clear();
        List<Message> borrowedFrom = List.copyOf(spliced);
        spliced.clear();
        // Writes end in order, whether they succeed or fail, so the last one speaks for all.
        ChannelFuture last = channel.write(frames).addListener(written -> {
            borrowedFrom.forEach(Message::release);
            onSent.run();
        });
        // A connection that is still being made is flushed when it is up.
        if (channel.isActive()) {
            channel.flush();
        }
        ConnectionBacklog counted = backlog;
        if (counted != null && !last.isDone()) {
            counted.add(memory);
            last.addListener(written -> counted.add(-memory));
        }
    }

    @Override
    public void queued(long change, long oneFrameBytes) {
        if (backlog != null) {
            backlog.addRequests(change, oneFrameBytes);
        }
    }

    @Override
    public boolean isMemoryShort() {
        return backlog != null && backlog.isMemoryShort();
    }

    @Override
    public void setBroker(boolean broker) {
        if (backlog != null) {
            backlog.setBroker(broker);
        }
    }

    @Override
    public void setReading(boolean reading) {
        channel.config().setAutoRead(reading);
    }

    @Override
    public void close() {
        if (buffer != null) {
            flush(() -> {});
        }
        channel.close();
    }

    private int encode(RequestHeader header, Message message, ByteBuf target) {
        int start = target.writerIndex();
        int firstSplice = splices.size();
        try {
            header.write(message, target.writeInt(0), recordsSink);
            int size = target.writerIndex() - start;
            for (int i = firstSplice; i < splices.size(); i++) {
                size = Math.addExact(size, splices.get(i).records().sizeInBytes());
            }
            target.setInt(start, size - Integer.BYTES);
            return size;
        } catch (RuntimeException | OutOfMemoryError failure) {
            target.writerIndex(start);
            splices.subList(firstSplice, splices.size()).clear();
            if (failure instanceof IndexOutOfBoundsException && message instanceof Response) {
                throw new MalformedMessageException(
                        "its answer would pass the limit of %d bytes. Ask for less at a time"
                                .formatted(MAX_BUFFER_BYTES));
            }
            throw failure;
        }
    }

    private void place(Records records, ByteBuf target) {
        int threshold = target.writerIndex() < CROWDED_BUFFER_BYTES ? MIN_SPLICE_BYTES : MIN_CROWDED_SPLICE_BYTES;
        if (records.sizeInBytes() < threshold
                || (records instanceof Records.InFile inFile
                        && inFile.file().channel().isEmpty())) {
            records.copyTo(target);
        } else {
            splices.add(new Splice(target.writerIndex(), records));
        }
    }

    private void writeInPlace(Records records) {
        if (!(records instanceof Records.InFile inFile)) {
            channel.write(((Records.InBuffer) records).buffer().retainedSlice());
        } else if (channel.pipeline().get(NettyTls.HANDLER) == null) {
            channel.write(new SharedFileRegion(inFile));
        } else {
            NettyTls.write(channel, inFile);
        }
    }

    private static final class SharedFileRegion extends DefaultFileRegion {
        SharedFileRegion(Records.InFile records) {
            super(records.file().channel().orElseThrow(), records.position(), records.sizeInBytes());
        }

        @Override
        protected void deallocate() {
            // The file is the log's, and Netty would close it.
        }
    }
}
