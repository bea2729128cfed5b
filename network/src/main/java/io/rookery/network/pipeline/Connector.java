package io.rookery.network.pipeline;

import io.netty.buffer.ByteBuf;
import java.io.IOException;

/** Opens connections to one address. */
public interface Connector {
    /** The channel may be written at once. The receiver is called on the loop, and not before this returns. */
    ConnectionChannel connect(Receiver receiver) throws IOException;

    /** Hears what becomes of one connection. */
    interface Receiver {
        /** Takes over a frame, which lacks its size prefix. */
        void receive(ByteBuf frame);

        /** The connection could not be made, or has ended. It may be told more than once. */
        void broken(Throwable cause);
    }
}
