package io.rookery.security.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.router.Router;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeUserScramCredentialsRequest;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslAuthenticateResponse;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.protocol.message.SaslHandshakeResponse;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.UserStore;
import java.util.List;
import java.util.concurrent.Executor;

/** The APIs for SCRAM users, and the answer to a login on a listener that takes none. */
public record LoginRoutes(Registry registry, Executor workers) {
    public void addTo(Router router) {
        router.add(
                Api.DESCRIBE_USER_SCRAM_CREDENTIALS,
                DescribeUserScramCredentialsRequest.class,
                new DescribeUsersHandler(registry));
        router.add(
                Api.ALTER_USER_SCRAM_CREDENTIALS,
                AlterUserScramCredentialsRequest.class,
                new AlterUsersHandler(new StoredCredentials(new UserStore(registry)), workers));
        // On a SASL listener, these two never get past the connection's gate.
        router.add(
                Api.SASL_HANDSHAKE,
                SaslHandshakeRequest.class,
                (caller, request) ->
                        completedFuture(new SaslHandshakeResponse(ErrorCode.ILLEGAL_SASL_STATE, List.of())));
        router.add(
                Api.SASL_AUTHENTICATE,
                SaslAuthenticateRequest.class,
                (caller, request) -> completedFuture(new SaslAuthenticateResponse(
                        ErrorCode.ILLEGAL_SASL_STATE,
                        "This listener takes no login. Check security.protocol.",
                        Bytes.EMPTY,
                        0)));
    }
}
