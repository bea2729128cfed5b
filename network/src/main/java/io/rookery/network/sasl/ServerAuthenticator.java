package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.Optional;

/** The broker's end of one login. Its steps may compute for long, so they are not for a loop. */
public interface ServerAuthenticator {
    /**
     * What a token led to.
     *
     * @param challenge goes back to the client
     * @param principal whom the client has proved to be, once the login is complete
     */
    record Step(Optional<Bytes> challenge, Optional<Principal> principal) {
        static Step ask(Bytes challenge) {
            return new Step(Optional.of(challenge), Optional.empty());
        }

        static Step admit(Bytes lastWord, String user) {
            return new Step(Optional.of(lastWord), Optional.of(Principal.user(user)));
        }
    }

    /** Throws a {@link LoginFailure} if the token will not do. */
    Step next(Bytes token);
}
