package io.rookery.runtime;

import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a ${...} that a template or one of Kafka's config providers should have replaced with a secret. */
public final class SecretPlaceholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^}]*+}");

    private SecretPlaceholders() {}

    /** The message names the place and none of the text, which may be a secret after all. */
    public static Optional<String> objection(String place, String secret) {
        return PLACEHOLDER.matcher(secret).find() ? Optional.of(unresolvedIn(place)) : Optional.empty();
    }

    public static String unresolvedIn(String place) {
        return place + " holds a ${...} placeholder that nothing has replaced, and its text must not serve as a secret."
                + " Write the secret in its place, declare its provider in config.providers, or choose a password without ${...}.";
    }
}
