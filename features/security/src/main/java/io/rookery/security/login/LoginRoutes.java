package io.rookery.security.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Route;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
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
    public List<Route> all() {
        return List.of(
                new DescribeUsersHandler(registry).route(),
                new AlterUsersHandler(new StoredCredentials(new UserStore(registry)), workers).route(),
                // On a SASL listener, the connection answers these two itself.
                Route.of(Api.SASL_HANDSHAKE, SaslHandshakeRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy((caller, request) ->
                                completedFuture(new SaslHandshakeResponse(ErrorCode.ILLEGAL_SASL_STATE, List.of()))),
                Route.of(Api.SASL_AUTHENTICATE, SaslAuthenticateRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy((caller, request) -> completedFuture(new SaslAuthenticateResponse(
                                ErrorCode.ILLEGAL_SASL_STATE,
                                "This listener takes no login. Check security.protocol.",
                                Bytes.EMPTY,
                                0))));
    }
}
