package io.rookery.security.oauth;

import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.runtime.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jose4j.jws.AlgorithmIdentifiers;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.NumericDate;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.jwt.consumer.JwtContext;
import org.jose4j.lang.JoseException;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/**
 * The checks that signed and unsigned tokens share. The library's own messages quote the token, so each is replaced.
 *
 * @param subjectClaim the claim that holds the user's name
 */
public record JwtReader(String subjectClaim, int skewSeconds, Clock clock) {
    private static final Pattern THREE_PARTS = Pattern.compile("[\\w-]++={0,2}\\.[\\w-]++={0,2}\\.[\\w-]*+={0,2}");
    private static final long SHORTEST_SESSION_MILLIS = 1000;
    private static final long LATEST_SECONDS =
            Instant.parse("9999-01-01T00:00:00Z").getEpochSecond();
    private static final String MALFORMED = "the token is not a well-formed JWT";

    private static final List<Map.Entry<Integer, String>> REASONS = List.of(
            Map.entry(ErrorCodes.SIGNATURE_INVALID, "the token's signature is wrong"),
            Map.entry(ErrorCodes.EXPIRED, "the token has expired"),
            Map.entry(ErrorCodes.NOT_YET_VALID, "the token is not valid yet"),
            Map.entry(ErrorCodes.EXPIRATION_MISSING, "the token has no exp claim"),
            Map.entry(ErrorCodes.ISSUER_MISSING, "the token names no issuer"),
            Map.entry(ErrorCodes.ISSUER_INVALID, "the token's issuer is not sasl.oauthbearer.expected.issuer"),
            Map.entry(ErrorCodes.AUDIENCE_MISSING, "the token names no audience"),
            Map.entry(
                    ErrorCodes.AUDIENCE_INVALID, "the token's audience is not in sasl.oauthbearer.expected.audience"));

    /** What a token says of its signature, unchecked. */
    record Header(boolean isSigned, @Nullable String keyId) {}

    /** A token that has passed. */
    record Accepted(Admission admission, JwtClaims claims) {
        @Override
        public String toString() {
            return admission.principal().toString();
        }
    }

    /** Empty for anything but a JWT in three parts. */
    static Optional<Header> header(String token) {
        if (!THREE_PARTS.matcher(token).matches()) {
            return Optional.empty();
        }
        try {
            var parts = new JsonWebSignature();
            parts.setCompactSerialization(token);
            return Optional.of(new Header(
                    !AlgorithmIdentifiers.NONE.equals(parts.getAlgorithmHeaderValue()), parts.getKeyIdHeaderValue()));
        } catch (JoseException | RuntimeException malformed) {
            return Optional.empty();
        }
    }

    static boolean isSigned(String token) {
        return header(token).orElseThrow(() -> new LoginFailure(MALFORMED)).isSigned();
    }

    /** Throws a {@link LoginFailure} unless the token meets the rules, is in date, and names a user. */
    Accepted read(String token, JwtConsumerBuilder rules) {
        long now = clock.wallMillis();
        try {
            JwtClaims claims = rules.setRequireExpirationTime()
                    .setAllowedClockSkewInSeconds(skewSeconds)
                    .setEvaluationTime(NumericDate.fromMilliseconds(now))
                    .build()
                    .processToClaims(token);
            String user = user(claims);
            if (user.isEmpty()) {
                throw new LoginFailure("the token has no user's name in its claim " + subjectClaim);
            }
            long left = Math.min(claims.getExpirationTime().getValue(), LATEST_SECONDS) * 1000 - now;
            // A token that only the skew lets in would get a session too short for one request.
            return new Accepted(
                    Admission.expiring(user, left < SHORTEST_SESSION_MILLIS ? left + skewSeconds * 1000L : left),
                    claims);
        } catch (InvalidJwtException invalid) {
            JwtContext read = invalid.getJwtContext();
            throw new LoginFailure(
                    read == null || read.getJwtClaims() == null ? "" : user(read.getJwtClaims()), reason(invalid));
        } catch (MalformedClaimException malformed) {
            throw new LoginFailure(MALFORMED);
        }
    }

    private String user(JwtClaims claims) {
        return claims.getClaimValue(subjectClaim) instanceof String name ? name.trim() : "";
    }

    private static String reason(InvalidJwtException invalid) {
        if (invalid.getCause() instanceof UnresolvableKeyException) {
            return "none of the issuer's keys fits the token";
        }
        return REASONS.stream()
                .filter(reason -> invalid.hasErrorCode(reason.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("the token is malformed, or its algorithm or key is not allowed");
    }
}
