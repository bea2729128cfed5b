package io.rookery.network;

import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.network.tls.TlsContext;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.SecurityProtocol;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a listener asks of those who connect to it.
 *
 * @param timeoutMillis for the TLS handshake and the login together
 */
public record ServerSecurity(Optional<Tls> tls, Optional<Logins> logins, long timeoutMillis, Failures failures) {
    public static final ServerSecurity NONE =
            new ServerSecurity(Optional.empty(), Optional.empty(), 0, (peer, mechanism, failure) -> {});

    /**
     * Encryption.
     *
     * @param context asked for each connection, so that certificates can change
     * @param users gives the user that a certificate's subject stands for, if any
     */
    public record Tls(Supplier<TlsContext> context, Function<String, Optional<String>> users) {}

    /**
     * SASL.
     *
     * @param maxFrameBytes the limit until a client has logged in
     * @param failureDelayMillis how long a refusal is held back
     */
    public record Logins(Map<SaslMechanism, Offer> offers, int maxFrameBytes, long failureDelayMillis) {}

    /**
     * One mechanism.
     *
     * @param sessionMillis how long a login holds at most; 0 is for ever
     */
    public record Offer(Supplier<ServerAuthenticator> authenticators, long sessionMillis) {}

    /** Hears of refused handshakes and logins, on the peer's loop. */
    public interface Failures {
        /** The mechanism is SASL's, or TLS. */
        void refused(Peer peer, String mechanism, LoginFailure failure);
    }

    public SecurityProtocol protocol() {
        if (logins.isPresent()) {
            return tls.isPresent() ? SecurityProtocol.SASL_SSL : SecurityProtocol.SASL_PLAINTEXT;
        }
        return tls.isPresent() ? SecurityProtocol.SSL : SecurityProtocol.PLAINTEXT;
    }
}
