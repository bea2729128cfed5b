package io.rookery.registry;

/** A request, or its reply, is more than the link to ZooKeeper can carry. */
public final class TooLargeException extends RegistryException {
    private static final long serialVersionUID = 1;

    public TooLargeException(String message) {
        super(message);
    }
}
