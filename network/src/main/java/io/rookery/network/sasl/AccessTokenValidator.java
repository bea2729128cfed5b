package io.rookery.network.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Decides whom an OAuth token stands for. It is never called on a loop, and several threads may call it at once. */
public interface AccessTokenValidator {
    /**
     * Fetches what {@link #validate} needs for this token, such as a new key. If the stage fails, the token is refused,
     * and the message of an {@link IOException} is logged.
     */
    default CompletionStage<?> prepare(String token) {
        return completedFuture(null);
    }

    /** Throws a {@link LoginFailure}, which holds no part of the token, if it will not do. */
    Admission validate(String token, Map<String, String> extensions);

    /** The listener has closed. Logins that are under way may still call the other methods. */
    default void close() {}
}
