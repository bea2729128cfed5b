package io.rookery.network.http;

import io.rookery.network.Peer;
import java.util.Optional;

/**
 * One HTTP request.
 *
 * @param path without the query
 * @param subject that of the client's certificate, if it showed one
 * @param password from a well-formed header for the Basic scheme
 */
public record HttpCall(
        String path, Peer peer, boolean encrypted, Optional<String> subject, Optional<Password> password) {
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
