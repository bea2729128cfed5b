package io.rookery.network.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Bytes;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** The broker's end of one login. Its steps may compute for long, so they are not for a loop. */
public interface ServerAuthenticator {
    /**
     * What a token led to.
     *
     * @param challenge goes back to the client
     * @param admission present once the login is complete
     * @param refusal present if the login has failed, but the mechanism wants the client to answer the challenge first
     */
    record Step(Optional<Bytes> challenge, Optional<Admission> admission, Optional<LoginFailure> refusal) {
        static Step ask(Bytes challenge) {
            return new Step(Optional.of(challenge), Optional.empty(), Optional.empty());
        }

        static Step admit(Bytes lastWord, Admission admission) {
            return new Step(Optional.of(lastWord), Optional.of(admission), Optional.empty());
        }
    }

    /** Fetches what {@link #next} needs for this token. No thread waits meanwhile, so other logins go on. */
    default CompletionStage<?> prepare(Bytes token) {
        return completedFuture(null);
    }

    /** Throws a {@link LoginFailure} if the token will not do. */
    Step next(Bytes token);
}
