package io.rookery.security.oauth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.keys.resolvers.JwksVerificationKeyResolver;

/**
 * Takes the JWTs that one of the issuer's keys has signed.
 *
 * @param audience if it is empty, a token that names any audience is meant for somebody else
 */
public record SignedTokenValidator(IssuerKeys keys, Optional<String> issuer, List<String> audience, JwtReader reader)
        implements AccessTokenValidator {
    @Override
    public CompletionStage<?> prepare(String token) {
        return JwtReader.header(token)
                .filter(JwtReader.Header::isSigned)
                .<CompletionStage<?>>map(header -> keys.lookFor(header.keyId()))
                .orElse(completedFuture(null));
    }

    @Override
    public Admission validate(String token, Map<String, String> extensions) {
        if (!JwtReader.isSigned(token)) {
            throw new LoginFailure("the token is not signed");
        }
        var resolver = new JwksVerificationKeyResolver(keys.current());
        resolver.setDisambiguateWithVerifySignature(true);
        JwtConsumerBuilder rules = new JwtConsumerBuilder()
                .setJwsAlgorithmConstraints(AlgorithmConstraints.DISALLOW_NONE)
                .setVerificationKeyResolver(resolver);
        issuer.ifPresent(rules::setExpectedIssuer);
        if (!audience.isEmpty()) {
            rules.setExpectedAudience(audience.toArray(String[]::new));
        }
        return reader.read(token, rules).admission();
    }

    @Override
    public void close() {
        keys.close();
    }
}
