package io.rookery.security.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.OAuthBearerServerAuthenticator;
import io.rookery.network.tls.TlsContext;
import io.rookery.runtime.Stages;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The certificates and the users of a listener with TLS, for the HTTP listener to use too.
 *
 * @param subjects gives the user that a certificate's subject stands for, if any
 * @param passwords present if the listener has SASL. It takes a user and a password, and hashes for long
 * @param tokens present if the listener has OAUTHBEARER
 */
public record HttpCredentials(
        Supplier<TlsContext> tls,
        Function<String, Optional<String>> subjects,
        Optional<BiPredicate<String, String>> passwords,
        Optional<AccessTokenValidator> tokens,
        long failureDelayMillis) {
    /** The user that an OAuth token stands for. The stage fails only with a {@link LoginFailure}. */
    public CompletionStage<String> userOfToken(String token, Executor workers) {
        if (tokens.isEmpty()) {
            return CompletableFuture.failedStage(new LoginFailure("the listener has no OAUTHBEARER"));
        }
        AccessTokenValidator validator = tokens.get();
        return completedFuture(token)
                .thenComposeAsync(given -> validator.prepare(given).thenAccept(ready -> {}), workers)
                .thenApplyAsync(
                        ready -> validator.validate(token, Map.of()).principal().name(), workers)
                .exceptionally(failure -> {
                    throw Stages.cause(failure) instanceof LoginFailure refused
                            ? refused
                            : OAuthBearerServerAuthenticator.cannotCheck(failure);
                });
    }
}
