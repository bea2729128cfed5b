package io.rookery.network;

import java.net.URI;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLSocketFactory;

/**
 * What a {@link WebClient} sends.
 *
 * @param form the URL-encoded body of a POST. Without one, it is a GET
 * @param tls empty for Java's own trust store
 */
public record WebRequest(
        URI address,
        Map<String, String> headers,
        Optional<String> form,
        Optional<SSLSocketFactory> tls,
        int connectMillis,
        int readMillis) {
    /** The headers and the form may hold secrets. */
    @Override
    public String toString() {
        return (form.isPresent() ? "POST to " : "GET from ") + address.getHost();
    }
}
