package io.rookery.security.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.WebResponse;
import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.LoginFailure;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Trades a client id and its secret for a token (RFC 6749, section 4.4). */
public record ClientCredentialsRetriever(
        IssuerEndpoint endpoint, Client client, Map<String, String> extensions, OAuthContext context)
        implements AccessTokenRetriever {
    private static final List<Integer> REFUSALS = List.of(400, 401, 403);

    /**
     * Whom the broker is to the issuer.
     *
     * @param urlEncoded the standard asks for it, but not every issuer decodes
     */
    public record Client(String id, String secret, Optional<String> scope, boolean urlEncoded) {
        private String authorization() {
            String pair = urlEncoded
                    ? URLEncoder.encode(id, UTF_8) + ":" + URLEncoder.encode(secret, UTF_8)
                    : id + ":" + secret;
            return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
        }

        @Override
        public String toString() {
            return id;
        }
    }

    @Override
    public CompletionStage<AccessToken> retrieve() {
        String form = "grant_type=client_credentials"
                + client.scope()
                        .map(scope -> "&scope=" + URLEncoder.encode(scope, UTF_8))
                        .orElse("");
        return endpoint.send(context, Map.of("Authorization", client.authorization()), Optional.of(form))
                .thenApply(this::read);
    }

    private AccessToken read(WebResponse response) {
        if (REFUSALS.contains(response.status())) {
            // Only the standard's short codes are shown, since an issuer's own text may repeat the request.
            String code = IssuedTokens.fields(response.body()).get("error") instanceof String error
                            && error.matches("(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}")
                    ? " (" + error + ")"
                    : "";
            throw new LoginFailure(
                    client.id(),
                    "the issuer answers with " + response + code + ". Check clientId, clientSecret and scope");
        }
        Map<String, Object> fields = IssuedTokens.fields(IssuerEndpoint.bodyOf(response));
        if (!(fields.get("access_token") instanceof String token)) {
            throw IssuerEndpoint.unusable("the answer has no access_token");
        }
        Optional<Long> expiry = fields.get("expires_in") instanceof Number seconds
                ? Optional.of(context.nowMillis() + seconds.intValue() * 1000L)
                : Optional.empty();
        return IssuedTokens.read(token, expiry, extensions);
    }
}
