package io.rookery.network;

import io.rookery.protocol.Message;
import io.rookery.protocol.RequestHeader;

/** A connection as a pipeline sees it, to be used on its loop. */
interface Wire {
    /** Queues one frame and tells its size. It takes over the message, even if it throws. */
    int write(RequestHeader header, Message message);

    /** Sends what is queued, which must not be nothing. The task runs once that has left, or never will. */
    void flush(Runnable onSent);

    void setReading(boolean reading);

    /** Whole requests that wait their turn now hold so many more bytes, or fewer. */
    default void queued(long change) {}

    /** Sends what can leave at once, and drops the rest. A second call does nothing. */
    void close();
}
