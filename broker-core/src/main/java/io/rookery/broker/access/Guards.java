package io.rookery.broker.access;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Guard;
import io.rookery.network.Reply;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** The guard of each API. */
final class Guards {
    private record Entry<Q extends Request<R>, R extends Response>(Class<Q> type, Guard<Q, R> guard) {
        @SuppressWarnings("unchecked") // The router's handler for a Q answers with an R.
        CompletionStage<Reply> apply(
                Access access, Request<?> request, Function<Request<?>, CompletionStage<Reply>> handler) {
            return guard.check(
                            access,
                            type.cast(request),
                            allowed -> handler.apply(allowed).thenApply(reply -> (R) ((Reply.Answer) reply).response()))
                    .thenApply(Reply.Answer::new);
        }
    }

    private final Map<Api, Entry<?, ?>> entries = new EnumMap<>(Api.class);

    <Q extends Request<R>, R extends Response> void add(Api api, Class<Q> type, Guard<Q, R> guard) {
        entries.put(api, new Entry<>(type, guard));
    }

    /** A guard that refuses a request whole, or leaves it alone. */
    <Q extends Request<R>, R extends Response> void require(
            Api api, Class<Q> type, BiPredicate<Access, Q> allowed, Function<Q, R> refusal) {
        add(
                api,
                type,
                (access, request, handler) -> allowed.test(access, request)
                        ? handler.apply(request)
                        : completedFuture(refusal.apply(request)));
    }

    <Q extends Request<R>, R extends Response> void requireOnCluster(
            AclOperation operation, Api api, Class<Q> type, BiFunction<Q, ApiError, R> refusal) {
        add(
                api,
                type,
                (access, request, handler) -> access.allowsOnCluster(operation)
                        ? handler.apply(request)
                        : completedFuture(refusal.apply(
                                request,
                                new ApiError(CLUSTER_AUTHORIZATION_FAILED, access.lacks(operation, CLUSTER)))));
    }

    boolean has(Api api) {
        return entries.containsKey(api);
    }

    CompletionStage<Reply> apply(
            Access access, Request<?> request, Function<Request<?>, CompletionStage<Reply>> handler) {
        return requireNonNull(entries.get(request.api())).apply(access, request, handler);
    }
}
