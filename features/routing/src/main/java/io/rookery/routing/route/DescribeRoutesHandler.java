package io.rookery.routing.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Describes the routes of the partitions that this broker leads. */
record DescribeRoutesHandler(Replicas replicas, Supplier<Optional<RouteHost>> host) {
    Route route() {
        return Route.of(Api.DESCRIBE_ROUTES, DescribeRoutesRequest.class)
                .guardedBy(DescribeRoutesHandler::authorize)
                .notAudited()
                .handledBy((caller, request) -> describe(request.topics()));
    }

    // An answer shows a topic's settings, so it takes the same right.
    private static CompletionStage<DescribeRoutesResponse> authorize(
            Access access,
            DescribeRoutesRequest request,
            Function<DescribeRoutesRequest, CompletionStage<DescribeRoutesResponse>> handler) {
        if (access.holdsOnCluster(AclOperation.CLUSTER_ACTION)) {
            return handler.apply(request);
        }
        List<String> named = Objects.requireNonNullElse(request.topics(), List.of());
        if (!named.stream()
                .allMatch(topic -> access.allows(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic))) {
            ApiError refusal = access.refusal(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC);
            return completedFuture(new DescribeRoutesResponse(refusal.code(), refusal.message(), List.of()));
        }
        return handler.apply(request)
                .thenApply(answer -> answer.toBuilder()
                        .partitions(answer.partitions().stream()
                                .filter(partition -> access.holds(
                                        AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, partition.topic()))
                                .toList())
                        .build());
    }

    private CompletionStage<DescribeRoutesResponse> describe(@Nullable List<String> topics) {
        Set<String> named = topics == null ? Set.of() : Set.copyOf(topics);
        return host.get()
                .map(present -> present.describe(topic -> topics == null || named.contains(topic)))
                .orElseGet(() -> completedFuture(Map.of()))
                .thenApply(routes -> new DescribeRoutesResponse(
                        ErrorCode.NONE,
                        null,
                        replicas.all().stream()
                                .filter(replica -> replica.isLeader()
                                        && (named.contains(replica.id().topic()) || routes.containsKey(replica.id())))
                                .sorted(Comparator.comparing(Replica::id))
                                .map(replica -> describe(replica, routes.getOrDefault(replica.id(), List.of())))
                                .toList()));
    }

    private static DescribeRoutesResponse.Partition describe(
            Replica replica, List<DescribeRoutesResponse.Progress> routes) {
        long endOffset = replica.log().endOffset();
        return new DescribeRoutesResponse.Partition(
                replica.id().topic(),
                replica.id().partition(),
                endOffset,
                replica.log().epochAt(endOffset - 1),
                routes);
    }
}
