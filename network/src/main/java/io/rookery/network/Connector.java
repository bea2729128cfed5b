package io.rookery.network;

import io.netty.buffer.ByteBuf;
import java.io.IOException;

/** Opens connections to one address. */
interface Connector {
    /** The wire may be written at once. The receiver is called on the loop, and not before this returns. */
    ConnectionChannel dial(Receiver receiver) throws IOException;

    /** Hears what becomes of one connection. */
    interface Receiver {
        /** Takes over a frame, which lacks its size prefix. */
        void receive(ByteBuf frame);

        /** The connection could not be made, or has ended. It may be told more than once. */
        void broken(Throwable cause);
    }
}
