package io.rookery.security.login;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import io.rookery.security.oauth.OAuthContext;
import io.rookery.security.oauth.OwnAccessToken;
import io.rookery.security.oauth.UnsignedTokenValidator;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Both ends of OAUTHBEARER on one listener. Making it checks the settings, and only starting it reaches the issuer. */
final class OAuthLogins {
    private static final Logger LOG = LoggerFactory.getLogger(OAuthLogins.class);

    private record Running(AccessTokenValidator validator, Optional<OwnAccessToken> ownToken) {}

    private final ListenerSettings listener;
    private final Function<OAuthContext, AccessTokenValidator> newValidator;
    private final Optional<Function<OAuthContext, OwnAccessToken>> newOwnToken;
    private volatile @Nullable Running running;

    OAuthLogins(OAuthSetup setup, boolean betweenBrokers) {
        listener = setup.listener();
        newValidator = setup.validator();
        newOwnToken = betweenBrokers ? Optional.of(setup.ownToken()) : Optional.empty();
    }

    /**
     * Fails with a {@link StartupException} if the issuer refuses this broker, or the broker its own token. An issuer
     * that cannot be reached stops nothing, since it may be back in a moment.
     */
    CompletionStage<?> start(OAuthContext context) {
        AccessTokenValidator validator = newValidator.apply(context);
        Optional<OwnAccessToken> ownToken = newOwnToken.map(maker -> maker.apply(context));
        running = new Running(validator, ownToken);
        if (validator instanceof UnsignedTokenValidator) {
            LOG.warn(
                    "Listener {} takes unsigned tokens, so whoever can reach it can log in as any user.",
                    listener.name());
        }
        if (ownToken.isEmpty()) {
            return completedFuture(null);
        }
        return ownToken.get()
                .current()
                .thenCompose(token -> validator
                        .prepare(token.value())
                        .thenApplyAsync(
                                ready -> validator.validate(token.value(), token.extensions()),
                                context.environment().scheduler().diskWorkers()))
                .whenComplete((admission, failure) -> {
                    if (failure == null) {
                        LOG.info(
                                "This broker logs in to the others as {}",
                                Quoting.quote(admission.principal().toString()));
                    }
                })
                .exceptionally(failure -> {
                    if (Stages.cause(failure) instanceof LoginFailure refused) {
                        throw listener.cannotUse(
                                "its own OAUTHBEARER login between brokers", String.valueOf(refused.getMessage()));
                    }
                    return null;
                });
    }

    AccessTokenValidator validator() {
        return requireNonNull(running).validator();
    }

    ClientAuthenticator client() {
        return requireNonNull(running).ownToken().orElseThrow().newLogin();
    }

    void close() {
        Optional.ofNullable(running).ifPresent(started -> {
            started.validator().close();
            started.ownToken().ifPresent(OwnAccessToken::close);
        });
    }
}
