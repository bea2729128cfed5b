package io.rookery.console.visitor;

import io.rookery.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Why a view or an action has no result: an HTTP status, and a sentence for the visitor. */
public final class ConsoleException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    public ConsoleException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public static ConsoleException invalid(String message) {
        return new ConsoleException(422, message);
    }

    /**
     * Throws unless the code is that of success.
     *
     * @param attempt completes "Cannot ..."
     * @param message the broker's, if its answer has one
     */
    public static void check(String attempt, ErrorCode error, @Nullable String message) {
        if (error != ErrorCode.NONE) {
            throw of(attempt, error, message);
        }
    }

    public static ConsoleException of(String attempt, ErrorCode error, @Nullable String message) {
        int status = statusOf(error);
        if (message != null && !message.isEmpty()) {
            return new ConsoleException(
                    status, message.startsWith("Cannot ") ? message : "Cannot " + attempt + ". " + message);
        }
        String reason =
                switch (status) {
                    case 403 -> "No ACL allows you that. Ask for one.";
                    case 404 -> "It does not exist.";
                    case 503 -> "The broker answered " + error + ". Try again.";
                    default -> "The broker answered " + error + ".";
                };
        return new ConsoleException(status, "Cannot " + attempt + ". " + reason);
    }

    public int status() {
        return status;
    }

    private static int statusOf(ErrorCode error) {
        return switch (error) {
            case TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED, CLUSTER_AUTHORIZATION_FAILED -> 403;
            case UNKNOWN_TOPIC_OR_PARTITION, GROUP_ID_NOT_FOUND -> 404;
            default -> error.isRetriable() ? 503 : 422;
        };
    }
}
