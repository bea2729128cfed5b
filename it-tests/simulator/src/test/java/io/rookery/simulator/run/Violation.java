package io.rookery.simulator.run;

/** A broken promise. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    Violation(String format, Object... arguments) {
        super(format.formatted(arguments));
    }
}
