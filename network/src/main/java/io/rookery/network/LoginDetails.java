package io.rookery.network;

import io.rookery.protocol.SaslMechanism;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/**
 * How a connection came by its principal, for a plug-in that makes another of it.
 *
 * @param negotiated what the mechanism knows besides the user's name
 */
public record LoginDetails(
        Optional<SSLSession> tls, Optional<SaslMechanism> mechanism, Map<String, Object> negotiated) {
    @Override
    public String toString() {
        return mechanism.map(Object::toString).orElse("TLS");
    }
}
