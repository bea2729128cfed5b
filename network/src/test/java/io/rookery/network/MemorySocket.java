package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.network.pipeline.ConnectionChannel;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.Connector;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.RequestHeader;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of a connection on a {@link MemoryNetwork}. */
final class MemorySocket implements ConnectionChannel {
    private record Arrival(long dueMillis, Consumer<Connector.Receiver> event) {}

    private final MemoryNetwork network;
    private final String node;
    private final ConnectionLoop loop;
    private final Consumer<MemorySocket> onClosed;
    private final List<ByteBuf> unflushed = new ArrayList<>();
    private final Queue<Arrival> inbox = new ArrayDeque<>();
    private String remoteNode;
    private @Nullable MemorySocket remote;
    private Connector.@Nullable Receiver receiver;
    private boolean established;
    private boolean reading = true;
    private boolean awaitingDelay;
    private boolean closed;

    MemorySocket(MemoryNetwork network, String node, ConnectionLoop loop, Consumer<MemorySocket> onClosed) {
        this.network = network;
        this.node = node;
        this.loop = loop;
        this.onClosed = onClosed;
        remoteNode = node;
        network.opened(this);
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

    void reset() {
        inbox.clear();
        arrive(to -> to.broken(new SocketException("Connection reset")));
    }

    void deliverTo(Connector.Receiver target) {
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
                remote.arrive(to -> {
                    network.delivering(remoteNode, frame);
                    to.receive(frame);
                });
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
        network.closed(this);
        onClosed.accept(this);
        if (remote != null) {
            // What was written to a connection that never came about has not been sent.
            if (!established && !isReachable()) {
                remote.inbox.clear();
            }
            remote.arrive(to -> to.broken(new EOFException("the other end closed it")));
        }
    }

    private void arrive(Consumer<Connector.Receiver> event) {
        if (!closed) {
            long delayMillis = network.nextDelayMillis(remoteNode, node);
            inbox.add(new Arrival(loop.monotonicMillis() + delayMillis, event));
            if (delayMillis == 0) {
                deliverSoon();
            } else if (inbox.size() == 1 && !awaitingDelay) {
                deliverAfter(delayMillis);
            }
        }
    }

    private void deliverAfter(long delayMillis) {
        awaitingDelay = true;
        loop.after(delayMillis, () -> {
            awaitingDelay = false;
            deliverNext();
        });
    }

    // One event a task, so that the simulation can run anything else in between.
    private void deliverNext() {
        if (inbox.isEmpty() || receiver == null || !reading || awaitingDelay) {
            return;
        }
        long delayMillis = inbox.element().dueMillis() - loop.monotonicMillis();
        if (delayMillis > 0) {
            deliverAfter(delayMillis);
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
        inbox.remove().event().accept(receiver);
        if (!inbox.isEmpty()) {
            deliverSoon();
        }
    }

    private boolean isReachable() {
        return network.carries(node, remoteNode) && network.carries(remoteNode, node);
    }
}
