package io.rookery.runtime;

/** A reason not to start that the operator can cure. Its message is one line, shown without a stack trace. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StartupException(String message) {
        super(message);
    }

    public StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
