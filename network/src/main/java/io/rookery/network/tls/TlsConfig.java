package io.rookery.network.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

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

    /** Whether clients show a certificate. */
    public enum ClientCertificates {
        NONE,
        REQUESTED,
        REQUIRED
    }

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
}
