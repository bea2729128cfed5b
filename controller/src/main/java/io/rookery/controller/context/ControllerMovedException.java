package io.rookery.controller.context;

/** The controller resigned before it had handled the event. */
public final class ControllerMovedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    ControllerMovedException() {
        super("This broker is no longer the controller", null, false, false);
    }
}
