package io.rookery.registry;

/** A node that does not hold what its path calls for. */
public final class MalformedZnodeException extends RegistryException {
    private static final long serialVersionUID = 1;

    public MalformedZnodeException(String path, String fault) {
        super("The znode " + path + " cannot be read (" + fault.replaceAll("\\s+", " ") + "). Correct or delete it.");
    }
}
