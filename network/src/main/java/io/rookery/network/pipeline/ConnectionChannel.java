package io.rookery.network.pipeline;

import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.RequestHeader;

/** A connection as a pipeline sees it, to be used on its loop. */
public interface ConnectionChannel {
    /** Queues one frame and tells its size. It takes over the message, even if it throws. */
    int write(RequestHeader header, Message message);

    /** Sends what is queued, which must not be nothing. The task runs once that has left, or never will. */
    void flush(Runnable onSent);

    void setReading(boolean reading);

    /**
     * Whole requests that wait now hold so many more bytes, or fewer. It is also called after the close.
     *
     * @param oneFrameBytes how much of all that they hold is in frames, up to the size of the connection's largest
     */
    default void queued(long change, long oneFrameBytes) {}

    /** Whether all connections together hold so much that one with requests waiting should read no further. */
    default boolean isMemoryShort() {
        return false;
    }

    /** Says whether the peer acts as a broker, whose memory clients may not take. */
    default void setBroker(boolean broker) {}

    /** Sends what can leave at once, and drops the rest. A second call does nothing. */
    void close();
}
