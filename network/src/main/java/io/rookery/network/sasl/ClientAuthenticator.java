package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import java.util.Optional;

/** The client's end of one login. Its steps may compute for long or wait for a KDC, so they are not for a loop. */
public interface ClientAuthenticator {
    /**
     * The next token, or nothing once the login is complete. The first challenge is empty. One that will not do is a
     * {@link LoginFailure}.
     */
    Optional<Bytes> next(Bytes challenge);
}
