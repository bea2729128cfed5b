package io.rookery.network.http;

import io.rookery.network.Peer;
import io.rookery.protocol.Bytes;
import java.util.Map;
import java.util.Optional;

/**
 * One HTTP request.
 *
 * @param method GET, also for HEAD, or POST
 * @param path without the query, and not decoded
 * @param query the first value of each parameter
 * @param headers under their names in lower case, without the one that holds a password
 * @param subject that of the client's certificate, if it showed one
 * @param password from a well-formed header for the Basic scheme
 */
public record HttpCall(
        String method,
        String path,
        Map<String, String> query,
        Map<String, String> headers,
        Bytes body,
        Peer peer,
        boolean encrypted,
        Optional<String> subject,
        Optional<Password> password) {
    public static final String GET = "GET";
    public static final String POST = "POST";

    public Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name));
    }

    /** Whom a client claims to be. */
    public record Password(String user, String secret) {
        /** A header for the Bearer scheme gives one without a user. So can a browser, which knows only Basic. */
        public boolean isToken() {
            return user.isEmpty();
        }

        @Override
        public String toString() {
            return user;
        }
    }
}
