package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a broker keeps in place of a password. */
public record ScramCredential(Bytes salt, Bytes storedKey, Bytes serverKey, int iterations) {
    private static final Pattern STORED =
            Pattern.compile("salt=([^,]+),stored_key=([^,]+),server_key=([^,]+),iterations=([1-9]\\d{0,8})");

    /** Reads what {@link #toStored} writes; empty for anything else. */
    public static Optional<ScramCredential> fromStored(String text) {
        try {
            Matcher parts = SaslTokens.parse(STORED, SaslTokens.of(text));
            return Optional.of(new ScramCredential(
                    Bytes.wrap(SaslTokens.fromBase64(parts.group(1))),
                    Bytes.wrap(SaslTokens.fromBase64(parts.group(2))),
                    Bytes.wrap(SaslTokens.fromBase64(parts.group(3))),
                    Integer.parseInt(parts.group(4))));
        } catch (LoginFailure malformed) {
            return Optional.empty();
        }
    }

    /** As Kafka keeps it among a user's settings. */
    public String toStored() {
        return "salt=%s,stored_key=%s,server_key=%s,iterations=%s"
                .formatted(
                        SaslTokens.base64(salt.toArray()),
                        SaslTokens.base64(storedKey.toArray()),
                        SaslTokens.base64(serverKey.toArray()),
                        iterations);
    }
}
