package io.rookery.network;

import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.tls.TlsContext;
import io.rookery.protocol.SaslMechanism;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * How a broker secures its connections to one listener of the others.
 *
 * @param tls asked for each connection, so that certificates can change
 */
public record ClientSecurity(Optional<Supplier<TlsContext>> tls, Optional<Login> login) {
    public static final ClientSecurity NONE = new ClientSecurity(Optional.empty(), Optional.empty());

    /**
     * SASL.
     *
     * @param authenticators begins a login to the host that it is given
     */
    public record Login(SaslMechanism mechanism, Function<String, ClientAuthenticator> authenticators) {}
}
