package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;

/** A blocking loopback socket that sends whatever it is told to. */
public final class RawClient implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 30_000;

    private final Socket socket;
    private final DataInputStream input;
    private int sent;
    private int answered;

    public RawClient(int port) throws IOException {
        this(new Socket("127.0.0.1", port));
    }

    public RawClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
        input = new DataInputStream(socket.getInputStream());
    }

    /** In one write. Correlation ids count up from 0. */
    public void send(Request<?>... requests) throws IOException {
        ByteBuf frames = Unpooled.buffer();
        for (Request<?> request : requests) {
            frames.writeBytes(Samples.prefixed(Samples.frame(request, sent++)));
        }
        sendBytes(frames);
    }

    public void sendBytes(ByteBuf bytes) throws IOException {
        socket.getOutputStream().write(ByteBufUtil.getBytes(bytes));
    }

    /** The answer to the oldest request, which was of this one's kind. */
    public <R extends Response> R receive(Request<R> kind) throws IOException {
        return Samples.header(kind, answered++).readResponse(kind, receiveFrame());
    }

    public ByteBuf receiveFrame() throws IOException {
        return Unpooled.wrappedBuffer(input.readNBytes(input.readInt()));
    }

    /** Waits for the other end to close the connection, or to send something. */
    public boolean isHungUp() throws IOException {
        try {
            return input.read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
