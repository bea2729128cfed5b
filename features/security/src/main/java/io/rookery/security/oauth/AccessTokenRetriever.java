package io.rookery.security.oauth;

import io.rookery.network.sasl.AccessToken;
import java.util.concurrent.CompletionStage;

/** Gets a broker a new token, with which it logs in to the others. {@link OwnAccessToken} decides when. */
public interface AccessTokenRetriever {
    /**
     * It is called on a disk thread, once at a time. The stage fails with a {@link LoginFailure} if the issuer refuses
     * the broker, and with an {@link IOException} if it gives no usable answer. Only the messages of those two are logged.
     */
    CompletionStage<AccessToken> retrieve();
}
