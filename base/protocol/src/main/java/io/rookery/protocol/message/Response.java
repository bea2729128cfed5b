package io.rookery.protocol.message;

/** The answer to a {@link Request}. */
public interface Response extends Message {
    /** The same answer, asking the client to pause, if its API has a field for that. */
    default Response throttledFor(int millis) {
        return this;
    }
}
