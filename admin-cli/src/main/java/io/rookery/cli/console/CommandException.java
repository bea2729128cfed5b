package io.rookery.cli.console;

/** A failure that the user can act on. Its message is shown as one line, without a stack trace. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommandException(String message) {
        super(message);
    }

    public CommandException(String message, Throwable cause) {
        super(message, cause);
    }
}
