package io.rookery.security.oauth;

import io.rookery.network.sasl.AccessToken;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Reads a token that another program keeps fresh, such as one that Kubernetes projects into a pod. */
public record FileTokenRetriever(IssuerEndpoint file, Map<String, String> extensions, OAuthContext context)
        implements AccessTokenRetriever {
    @Override
    public CompletionStage<AccessToken> retrieve() {
        return file.read(context).thenApply(text -> IssuedTokens.read(text.strip(), Optional.empty(), extensions));
    }
}
