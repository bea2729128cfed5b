package io.rookery.coordinator.route;

import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.CoordinatorType;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.Node;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.FindCoordinatorResponse;
import io.rookery.protocol.message.FindCoordinatorResponse.Coordinator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Names the broker that leads the partition which holds a key, such as a group or a transactional id. */
record FindCoordinatorHandler(MetadataCache metadata, List<CoordinatorType> types)
        implements Handler<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final int FIRST_BATCHED_VERSION = 4;

    Route route() {
        return Route.of(Api.FIND_COORDINATOR, FindCoordinatorRequest.class)
                .guardedBy(this::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<FindCoordinatorResponse> handle(Caller caller, FindCoordinatorRequest request) {
        return finder(caller, request.keyType()).thenApply(find -> {
            if (caller.version() >= FIRST_BATCHED_VERSION) {
                return FindCoordinatorResponse.builder()
                        .coordinators(
                                request.coordinatorKeys().stream().map(find).toList())
                        .build();
            }
            Coordinator only = find.apply(request.key());
            return new FindCoordinatorResponse(
                    0, only.errorCode(), only.errorMessage(), only.nodeId(), only.host(), only.port(), List.of());
        });
    }

    private CompletionStage<Function<String, Coordinator>> finder(Caller caller, byte keyType) {
        Optional<CoordinatorType> type = typeOf(keyType);
        if (type.isEmpty()) {
            return completedFuture(key -> new Coordinator(
                    key, -1, "", -1, ErrorCode.INVALID_REQUEST, "There is no coordinator of type " + keyType + "."));
        }
        ClusterSnapshot cluster = metadata.snapshot();
        CoordinatorTopic topic = type.get().topic();
        if (cluster.topic(topic.name()).isPresent()) {
            return completedFuture(key -> find(key, topic, cluster, caller.listener()));
        }
        return topic.create()
                .thenApply(outcome -> key -> unavailable(
                        key, outcome.isFailure() ? outcome.message() : topic.name() + " is being created."));
    }

    private static Coordinator find(String key, CoordinatorTopic topic, ClusterSnapshot cluster, String listener) {
        TopicPartition partition = topic.partitionOf(key, cluster).orElseThrow();
        Optional<Node> leader = cluster.partition(partition)
                .flatMap(state -> cluster.node(state.term().leader(), listener));
        return leader.map(node -> new Coordinator(key, node.id(), node.host(), node.port(), ErrorCode.NONE, null))
                .orElseGet(() -> unavailable(key, partition + ", which holds it, has no leader."));
    }

    private static Coordinator unavailable(String key, @Nullable String reason) {
        return new Coordinator(key, -1, "", -1, ErrorCode.COORDINATOR_NOT_AVAILABLE, reason);
    }

    private Optional<CoordinatorType> typeOf(byte keyType) {
        return types.stream().filter(type -> type.keyType() == keyType).findFirst();
    }

    /** Only those who may describe a key learn its coordinator. */
    private CompletionStage<FindCoordinatorResponse> authorize(
            Access access,
            FindCoordinatorRequest request,
            Function<FindCoordinatorRequest, CompletionStage<FindCoordinatorResponse>> handler) {
        ResourceType type =
                typeOf(request.keyType()).map(CoordinatorType::aclType).orElse(GROUP);
        ErrorCode error = access.refusal(DESCRIBE, type).code();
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
