package io.rookery.security.oauth;

import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;

/** Believes whatever an unsigned JWT says, as Kafka's default handler does. It is for trying things out. */
public record UnsignedTokenValidator(String scopeClaim, List<String> requiredScopes, JwtReader reader)
        implements AccessTokenValidator {
    @Override
    public Admission validate(String token, Map<String, String> extensions) {
        if (JwtReader.isSigned(token)) {
            throw new LoginFailure("the token is signed, and this listener has no keys to check that");
        }
        JwtReader.Accepted accepted = reader.read(
                token,
                new JwtConsumerBuilder()
                        .setJwsAlgorithmConstraints(AlgorithmConstraints.ALLOW_ONLY_NONE)
                        .setDisableRequireSignature()
                        .setSkipDefaultAudienceValidation());
        Object claim = accepted.claims().getClaimValue(scopeClaim);
        List<?> scopes = claim instanceof List<?> list
                ? list
                : List.of(Objects.toString(claim, "").split(" "));
        if (!scopes.containsAll(requiredScopes)) {
            throw new LoginFailure(accepted.admission().principal().name(), "the token lacks a required scope");
        }
        return accepted.admission();
    }
}
