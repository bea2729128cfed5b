package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Message;
import io.rookery.protocol.Records;
import io.rookery.protocol.RequestHeader;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of a connection on a {@link MemoryNetwork}. */
final class MemorySocket implements Wire {
    private final MemoryNetwork network;
    private final String node;
    private final Executor loop;
    private final Consumer<MemorySocket> onClosed;
    private final List<ByteBuf> unflushed = new ArrayList<>();
    private final Queue<Consumer<Dialer.Receiver>> inbox = new ArrayDeque<>();
    private String remoteNode;
    private @Nullable MemorySocket remote;
    private Dialer.@Nullable Receiver receiver;
    private boolean established;
    private boolean reading = true;
    private boolean closed;

    MemorySocket(MemoryNetwork network, String node, Executor loop, Consumer<MemorySocket> onClosed) {
        this.network = network;
        this.node = node;
        this.loop = loop;
        this.onClosed = onClosed;
        remoteNode = node;
    }

    String node() {
        return node;
    }

    void join(MemorySocket client) {
        remote = client;
        remoteNode = client.node;
        client.remote = this;
        client.remoteNode = node;
    }

    void refuse(String refusingNode, IOException cause) {
        remoteNode = refusingNode;
        arrive(to -> to.broken(cause));
    }

    void deliverTo(Dialer.Receiver target) {
        receiver = target;
        deliverSoon();
    }

    void deliverSoon() {
        loop.execute(this::deliverNext);
    }

    @Override
    public int write(RequestHeader header, Message message) {
        try {
            ByteBuf frame = Unpooled.buffer();
            header.write(message, frame, Records::copyTo);
            unflushed.add(frame);
            return Integer.BYTES + frame.readableBytes();
        } finally {
            message.release();
        }
    }

    @Override
    public void flush(Runnable onSent) {
        if (remote != null && !closed) {
            for (ByteBuf frame : unflushed) {
                remote.arrive(to -> to.receive(frame));
            }
        }
        unflushed.clear();
        onSent.run();
    }

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
        deliverSoon();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        flush(() -> {});
        closed = true;
        inbox.clear();
        onClosed.accept(this);
        if (remote != null) {
            // What was written to a connection that never came about has not been sent.
            if (!established && !isReachable()) {
                remote.inbox.clear();
            }
            remote.arrive(to -> to.broken(new EOFException("the other end closed it")));
        }
    }

    private void arrive(Consumer<Dialer.Receiver> event) {
        if (!closed) {
            inbox.add(event);
            deliverSoon();
        }
    }

    // One event a task, so that the simulation can run anything else in between.
    private void deliverNext() {
        if (inbox.isEmpty() || receiver == null || !reading) {
            return;
        }
        if (!(established ? network.carries(remoteNode, node) : isReachable())) {
            network.holdBack(this);
            return;
        }
        established = true;
        if (remote != null) {
            remote.established = true;
        }
        inbox.remove().accept(receiver);
        if (!inbox.isEmpty()) {
            deliverSoon();
        }
    }

    private boolean isReachable() {
        return network.carries(node, remoteNode) && network.carries(remoteNode, node);
    }
}
