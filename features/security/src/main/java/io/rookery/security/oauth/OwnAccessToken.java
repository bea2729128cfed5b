package io.rookery.security.oauth;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.OAuthBearerClientAuthenticator;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The token with which a broker logs in to the others. It is replaced before it ends. Any thread may call it. */
public final class OwnAccessToken {
    private static final long SPACING_MILLIS = 5000;

    private final OAuthContext context;
    private final RefreshLoop loop;
    private volatile @Nullable AccessToken latest;

    /** The origin names the retriever's source in the log. */
    public OwnAccessToken(
            String origin,
            AccessTokenRetriever retriever,
            TokenRefreshPolicy policy,
            RetryBackoff backoff,
            OAuthContext context) {
        this.context = context;
        loop = new RefreshLoop(
                "this broker's OAuth token from " + origin,
                () -> retriever.retrieve().thenApply(token -> adopt(token, policy)),
                backoff,
                SPACING_MILLIS,
                context);
    }

    /** It waits for the issuer only if there is no token that still holds. */
    public CompletionStage<AccessToken> current() {
        AccessToken token = latest;
        return token != null && context.nowMillis() < token.expiryMillis()
                ? completedFuture(token)
                : loop.soon().thenApply(fetched -> requireNonNull(latest));
    }

    /** After a refusal it asks for another token, since this one's key may have been withdrawn. */
    public ClientAuthenticator newLogin() {
        return new OAuthBearerClientAuthenticator(this::current, loop::soon);
    }

    /** Logins still get a token afterwards, but none is fetched ahead. */
    public void close() {
        loop.stop();
    }

    private long adopt(AccessToken token, TokenRefreshPolicy policy) {
        long now = context.nowMillis();
        if (token.expiryMillis() <= now) {
            throw IssuerEndpoint.unusable("the token has expired already. Check the clocks");
        }
        latest = token;
        return policy.pauseMillis(
                token.expiryMillis() - now, context.environment().random().nextDouble());
    }
}
