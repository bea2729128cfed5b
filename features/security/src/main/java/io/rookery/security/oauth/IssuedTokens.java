package io.rookery.security.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.sasl.AccessToken;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jose4j.json.JsonUtil;
import org.jose4j.lang.JoseException;

/** Reads what an issuer has given this broker, without checking a signature. */
final class IssuedTokens {
    private IssuedTokens() {}

    /** Empty for anything but a JSON object. */
    static Map<String, Object> fields(String json) {
        try {
            return Objects.requireNonNullElse(JsonUtil.parseJson(json), Map.of());
        } catch (JoseException | RuntimeException malformed) {
            return Map.of();
        }
    }

    /** The other time of expiry serves for a token that is no JWT. */
    static AccessToken read(String token, Optional<Long> otherExpiryMillis, Map<String, String> extensions) {
        long expiryMillis = expiry(token)
                .or(() -> otherExpiryMillis)
                .orElseThrow(() -> IssuerEndpoint.unusable("it gives no token with a time of expiry"));
        try {
            return new AccessToken(token, expiryMillis, extensions);
        } catch (IllegalArgumentException malformed) {
            throw IssuerEndpoint.unusable(String.valueOf(malformed.getMessage()));
        }
    }

    private static Optional<Long> expiry(String token) {
        String[] parts = token.split("\\.", -1);
        try {
            return parts.length == 3
                            && fields(new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8))
                                            .get("exp")
                                    instanceof Number seconds
                    ? Optional.of((long) (seconds.doubleValue() * 1000))
                    : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }
}
