package io.rookery.registry;

/** A request to ZooKeeper that cannot succeed by being sent again. */
public class RegistryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RegistryException(String message) {
        super(message);
    }
}
