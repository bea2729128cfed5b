package io.rookery.broker.coordinator;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Guard;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.FindCoordinatorResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Only those who may describe a group or a transactional id learn its coordinator. */
record FindCoordinatorGuard() implements Guard<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final int FIRST_BATCHED_VERSION = 4;
    private static final byte TRANSACTION = 1;

    @Override
    public CompletionStage<FindCoordinatorResponse> check(
            Access access,
            FindCoordinatorRequest request,
            Function<FindCoordinatorRequest, CompletionStage<FindCoordinatorResponse>> handler) {
        ResourceType type = request.keyType() == TRANSACTION ? TRANSACTIONAL_ID : GROUP;
        ErrorCode error = type == GROUP ? GROUP_AUTHORIZATION_FAILED : TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        if (access.version() < FIRST_BATCHED_VERSION) {
            return access.allows(DESCRIBE, type, request.key())
                    ? handler.apply(request)
                    : completedFuture(
                            new FindCoordinatorResponse(0, error, access.lacks(DESCRIBE, type), -1, "", -1, List.of()));
        }
        if (request.coordinatorKeys().isEmpty()) {
            // The handler would create the internal topic, for a sender who has shown no right at all.
            return completedFuture(FindCoordinatorResponse.DEFAULT);
        }
        var keys = AuthorizedItems.of(request.coordinatorKeys(), key -> access.allows(DESCRIBE, type, key));
        return keys.serve(
                allowed -> handler.apply(
                        request.toBuilder().coordinatorKeys(allowed).build()),
                FindCoordinatorResponse.DEFAULT,
                response -> response.toBuilder()
                        .coordinators(keys.withRefusals(
                                response.coordinators(),
                                key -> new FindCoordinatorResponse.Coordinator(
                                        key, -1, "", -1, error, access.lacks(DESCRIBE, type))))
                        .build());
    }
}
