package io.rookery.network.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Bytes;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The broker's end of SASL OAUTHBEARER (RFC 7628). */
public final class OAuthBearerServerAuthenticator implements ServerAuthenticator {
    /** It also bounds the memory of the logins that wait for a key. */
    private static final int MAX_MESSAGE_BYTES = 64 << 10;

    private static final Pattern MESSAGE =
            Pattern.compile("[ny],(?:a=(?<actingAs>[^,\\x01]++))?,\\x01(?<pairs>.*)\\x01\\x01", Pattern.DOTALL);
    private static final Pattern BEARER = Pattern.compile("(?i:bearer) ++(?<token>" + AccessToken.FORM + ")");
    private static final Bytes INVALID_TOKEN = SaslTokens.of("{\"status\":\"invalid_token\"}");

    private record Opening(Optional<String> actingAs, String token, Map<String, String> extensions) {
        @Override
        public String toString() {
            return "an OAUTHBEARER message";
        }
    }

    private final AccessTokenValidator validator;
    private final boolean keepsToken;
    private @Nullable LoginFailure unprepared;
    private @Nullable LoginFailure refusal;

    public OAuthBearerServerAuthenticator(AccessTokenValidator validator) {
        this(validator, false);
    }

    /** @param keepsToken whether the admission has the token, for a principal builder */
    public OAuthBearerServerAuthenticator(AccessTokenValidator validator, boolean keepsToken) {
        this.validator = validator;
        this.keepsToken = keepsToken;
    }

    /** The refusal for a failed {@link AccessTokenValidator#prepare}. Other messages might hold part of a token. */
    public static LoginFailure cannotCheck(Throwable failure) {
        Throwable cause = Stages.cause(failure);
        return new LoginFailure("the token cannot be checked: "
                + (cause instanceof IOException
                        ? cause.getMessage()
                        : cause.getClass().getName()));
    }

    @Override
    public CompletionStage<?> prepare(Bytes message) {
        return refusal != null
                ? completedFuture(null)
                : validator.prepare(parse(message).token()).exceptionally(failure -> {
                    unprepared = cannotCheck(failure);
                    return null;
                });
    }

    @Override
    public Step next(Bytes message) {
        if (refusal != null) {
            throw refusal;
        }
        Opening opening = parse(message);
        try {
            return Step.admit(Bytes.EMPTY, admit(opening));
        } catch (LoginFailure refused) {
            // The mechanism has the client acknowledge an error before the login fails.
            refusal = refused;
            return new Step(Optional.of(INVALID_TOKEN), Optional.empty(), Optional.of(refused));
        }
    }

    private Admission admit(Opening opening) {
        if (unprepared != null) {
            throw unprepared;
        }
        Admission admission = validator.validate(opening.token(), opening.extensions());
        String user = admission.principal().name();
        if (!opening.actingAs().orElse(user).equals(user)) {
            throw new LoginFailure(user, "it asked to act as another user");
        }
        return keepsToken && admission.negotiated().isEmpty()
                ? admission.knowing(Map.of(Admission.OAUTH_TOKEN, opening.token()))
                : admission;
    }

    private static Opening parse(Bytes message) {
        if (message.size() > MAX_MESSAGE_BYTES) {
            throw new LoginFailure("the token and its extensions are larger than 64 KiB");
        }
        Matcher parts = SaslTokens.parse(MESSAGE, message);
        Map<String, String> pairs = new HashMap<>();
        for (String pair : parts.group("pairs").split("\\x01", -1)) {
            String[] sides = pair.split("=", 2);
            if (sides.length < 2 || pairs.put(sides[0], sides[1]) != null) {
                throw new LoginFailure("the token is malformed");
            }
        }
        Matcher bearer = SaslTokens.parse(BEARER, SaslTokens.of(Objects.toString(pairs.remove("auth"), "")));
        return new Opening(
                Optional.ofNullable(parts.group("actingAs"))
                        .map(name -> name.replace("=2C", ",").replace("=3D", "=")),
                bearer.group("token"),
                pairs);
    }
}
