package io.rookery.network.sasl;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.Bytes;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The client's end of SASL OAUTHBEARER (RFC 7628). */
public final class OAuthBearerClientAuthenticator implements ClientAuthenticator {
    private static final String SEPARATOR = "\1";

    private final Supplier<CompletionStage<AccessToken>> tokens;
    private final Runnable onRefusal;
    private @Nullable AccessToken token;
    private boolean presented;
    private boolean refused;

    public OAuthBearerClientAuthenticator(Supplier<CompletionStage<AccessToken>> tokens, Runnable onRefusal) {
        this.tokens = tokens;
        this.onRefusal = onRefusal;
    }

    @Override
    public CompletionStage<?> prepare() {
        return tokens.get().thenAccept(fetched -> token = fetched);
    }

    @Override
    public Optional<Bytes> next(Bytes challenge) {
        if (!presented) {
            presented = true;
            return Optional.of(opening(requireNonNull(token)));
        }
        if (refused) {
            throw new LoginFailure("the other end refused the token");
        }
        if (challenge.size() == 0) {
            return Optional.empty();
        }
        refused = true;
        onRefusal.run();
        return Optional.of(SaslTokens.of(SEPARATOR));
    }

    private static Bytes opening(AccessToken token) {
        var message = new StringJoiner(SEPARATOR, "n,," + SEPARATOR, SEPARATOR + SEPARATOR);
        message.add("auth=Bearer " + token.value());
        token.extensions().forEach((name, text) -> message.add(name + "=" + text));
        return SaslTokens.of(message.toString());
    }
}
