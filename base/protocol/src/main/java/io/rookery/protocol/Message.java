package io.rookery.protocol;

/** A request or a response. Whoever holds one owns the {@link Records} in it. */
public interface Message {
    void write(MessageWriter out);

    /** Releases the records that the message holds, if any. */
    default void release() {}
}
