package io.rookery.network.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Bytes;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** The client's end of one login. Its steps may compute for long or wait for a KDC, so they are not for a loop. */
public interface ClientAuthenticator {
    /** Fetches the credential. It is called once, and {@link #next} only after its stage has completed. */
    default CompletionStage<?> prepare() {
        return completedFuture(null);
    }

    /**
     * The next token, or nothing once the login is complete. The first challenge is empty. One that will not do is a
     * {@link LoginFailure}.
     */
    Optional<Bytes> next(Bytes challenge);
}
