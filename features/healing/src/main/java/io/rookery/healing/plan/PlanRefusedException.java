package io.rookery.healing.plan;

/** No plan can do what was asked. The message tells an operator why, and what to do. */
public final class PlanRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    PlanRefusedException(String message) {
        super(message);
    }
}
