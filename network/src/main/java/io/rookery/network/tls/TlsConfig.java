package io.rookery.network.tls;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.ClientCertificates;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * All that one end of a TLS connection needs. It is made of the JDK's types, so any library can take it.
 *
 * @param identity what this end shows; a client may have none
 * @param cipherSuites empty for the engine's own choice
 * @param clientAuth what a server asks of its clients
 * @param checksHostName whether a client requires the server's certificate to name the host that it dialled
 */
public record TlsConfig(
        Optional<TlsKeys> identity,
        TrustManagerFactory trust,
        List<String> protocols,
        List<String> cipherSuites,
        ClientCertificates clientAuth,
        boolean checksHostName) {

    /** Whether an end that trusts as this one does would take the chain from a server. */
    public boolean trusts(List<X509Certificate> chain) {
        try {
            ((X509TrustManager) trust.getTrustManagers()[0])
                    .checkServerTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
            return true;
        } catch (CertificateException untrusted) {
            return false;
        }
    }

    /** Every value but the identity must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private Optional<TlsKeys> identity = Optional.empty();
        private @Nullable TrustManagerFactory trust;
        private @Nullable List<String> protocols;
        private @Nullable List<String> cipherSuites;
        private @Nullable ClientCertificates clientAuth;
        private @Nullable Boolean checksHostName;

        private Builder() {}

        public Builder identity(Optional<TlsKeys> value) {
            identity = value;
            return this;
        }

        public Builder trust(TrustManagerFactory value) {
            trust = value;
            return this;
        }

        public Builder protocols(List<String> value) {
            protocols = value;
            return this;
        }

        public Builder cipherSuites(List<String> value) {
            cipherSuites = value;
            return this;
        }

        public Builder clientAuth(ClientCertificates value) {
            clientAuth = value;
            return this;
        }

        public Builder checksHostName(boolean value) {
            checksHostName = value;
            return this;
        }

        public TlsConfig build() {
            return new TlsConfig(
                    identity,
                    requireNonNull(trust, "trust"),
                    requireNonNull(protocols, "protocols"),
                    requireNonNull(cipherSuites, "cipherSuites"),
                    requireNonNull(clientAuth, "clientAuth"),
                    requireNonNull(checksHostName, "checksHostName"));
        }
    }
}
