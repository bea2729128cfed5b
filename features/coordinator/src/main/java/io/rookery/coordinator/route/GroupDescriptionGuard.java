package io.rookery.coordinator.route;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Guard;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The guard of any request that describes groups: each needs Describe, and its description is cut down to what the
 * sender may know.
 *
 * @param refusal stands for the group with this id if the sender may not describe it
 * @param <G> one group's description
 */
public record GroupDescriptionGuard<Q, R, G>(
        Function<Q, List<String>> groupIds,
        BiFunction<Q, List<String>, Q> withGroupIds,
        Function<R, List<G>> descriptions,
        Function<List<G>, R> response,
        Function<String, G> refusal,
        BiFunction<Access, G, G> narrow)
        implements Guard<Q, R> {
    /** For a group that has been assigned a topic which the sender may not describe. */
    public static final ApiError HIDDEN_TOPIC = new ApiError(
            ErrorCode.TOPIC_AUTHORIZATION_FAILED, "The group reads a topic that you may not describe. Ask for an ACL.");

    @Override
    public CompletionStage<R> check(Access access, Q request, Function<Q, CompletionStage<R>> handler) {
        var groups = AuthorizedItems.of(
                groupIds.apply(request), id -> access.allows(AclOperation.DESCRIBE, ResourceType.GROUP, id));
        return groups.serve(
                        allowed -> handler.apply(withGroupIds.apply(request, allowed))
                                .thenApply(answer -> AuthorizedItems.each(
                                        descriptions.apply(answer), group -> narrow.apply(access, group))),
                        List.<G>of(),
                        described -> groups.withRefusals(described, refusal))
                .thenApply(response);
    }
}
