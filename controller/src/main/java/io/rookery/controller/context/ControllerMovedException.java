package io.rookery.controller.context;

/** The controller left office before it had handled the event. */
public final class ControllerMovedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    ControllerMovedException() {
        super("The controller has left office", null, false, false);
    }
}
