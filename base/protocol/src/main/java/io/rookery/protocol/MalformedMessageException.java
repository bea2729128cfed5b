package io.rookery.protocol;

/** Bytes that are not the message that they claim to be. */
public final class MalformedMessageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedMessageException(String message) {
        super(message);
    }
}
