package io.rookery.protocol.message;

import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;

/** A request or a response. Whoever holds one owns the {@link Records} in it. */
public interface Message {
    void write(MessageWriter out);

    /** Releases the records that the message holds, if any. */
    default void release() {}
}
