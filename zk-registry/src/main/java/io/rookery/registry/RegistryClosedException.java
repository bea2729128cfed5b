package io.rookery.registry;

/** The request was still open, or not yet made, when the registry closed. */
public final class RegistryClosedException extends RegistryException {
    private static final long serialVersionUID = 1;

    public RegistryClosedException() {
        super("The connection to ZooKeeper is closed");
    }
}
