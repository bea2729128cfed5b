package io.rookery.network.sasl;

import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * An OAuth token, as the one who presents it knows it.
 *
 * @param expiryMillis since 1970
 * @param extensions pairs that go along with it, unsigned
 */
public record AccessToken(String value, long expiryMillis, Map<String, String> extensions) {
    /** The characters that RFC 6750 allows. */
    static final String FORM = "[\\w.~+/-]++=*+";

    /** Throws an {@link IllegalArgumentException}, which shows neither, if the value or an extension cannot be sent. */
    public AccessToken {
        if (!value.matches(FORM)) {
            throw new IllegalArgumentException(
                    "the token is empty, or has characters that a bearer token may not have");
        }
        extensions = checkExtensions(extensions);
    }

    /** Throws an {@link IllegalArgumentException} unless RFC 7628 allows these. */
    public static Map<String, String> checkExtensions(Map<String, String> extensions) {
        extensions.forEach((name, text) -> {
            if (!name.matches("(?!auth$)[A-Za-z]+") || !text.matches("[\\x20-\\x7e\\t\\r\\n]+")) {
                throw new IllegalArgumentException(
                        "an extension needs a name of letters other than 'auth', and a value in ASCII");
            }
        });
        return Collections.unmodifiableMap(new TreeMap<>(extensions));
    }

    @Override
    public String toString() {
        return "a token that expires at " + Instant.ofEpochMilli(expiryMillis);
    }
}
