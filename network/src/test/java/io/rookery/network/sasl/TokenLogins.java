package io.rookery.network.sasl;

import java.util.random.RandomGenerator;

/** The client's end of a login with a delegation token, which no broker makes. */
public final class TokenLogins {
    private TokenLogins() {}

    public static ClientAuthenticator of(Scram scram, String id, String password, RandomGenerator random) {
        return new ScramClientAuthenticator(scram, id, password, Scram.nonce(random), ",tokenauth=true");
    }
}
