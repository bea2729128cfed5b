package io.rookery.it.harness;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;

/** A connection that sends what no stock client would. */
public final class RawConnection implements AutoCloseable {
    private final Socket socket;

    public RawConnection(int port) throws IOException {
        socket = new Socket(Ports.HOST, port);
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
    }

    public <R extends Response> R call(Request<R> request, int version) throws IOException {
        var header = new RequestHeader(request.api(), version, 1, "raw");
        ByteBuf frame = Unpooled.buffer().writeInt(0);
        header.writeRequest(request, frame, Records::copyTo);
        socket.getOutputStream().write(ByteBufUtil.getBytes(frame.setInt(0, frame.readableBytes() - Integer.BYTES)));
        var in = new DataInputStream(socket.getInputStream());
        return header.readResponse(request, Unpooled.wrappedBuffer(in.readNBytes(in.readInt())));
    }

    /** Begins a frame and leaves it unfinished. */
    public void announce(int frameBytes, int sentBytes) throws IOException {
        socket.getOutputStream()
                .write(Unpooled.buffer(Integer.BYTES + sentBytes)
                        .writeInt(frameBytes)
                        .array());
    }

    /** Waits for the broker to close the connection or to say something. */
    public boolean isHungUpOn() throws IOException {
        return socket.getInputStream().read() < 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
