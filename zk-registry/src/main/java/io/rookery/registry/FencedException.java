package io.rookery.registry;

/** A controller's write met a newer controller epoch. */
public final class FencedException extends RegistryException {
    private static final long serialVersionUID = 1;

    public FencedException() {
        super("Another controller has been elected");
    }
}
