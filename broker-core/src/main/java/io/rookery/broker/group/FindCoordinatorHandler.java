package io.rookery.broker.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.api.Caller;
import io.rookery.broker.api.Handler;
import io.rookery.broker.metadata.ClusterSnapshot;
import io.rookery.broker.metadata.InternalTopics;
import io.rookery.broker.metadata.MetadataCache;
import io.rookery.broker.metadata.Node;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.FindCoordinatorResponse;
import io.rookery.protocol.message.FindCoordinatorResponse.Coordinator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Names the broker that leads a group's partition of the offsets topic. */
record FindCoordinatorHandler(MetadataCache metadata, OffsetsTopic offsetsTopic)
        implements Handler<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final int FIRST_BATCHED_VERSION = 4;
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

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
        if (keyType == TRANSACTION) {
            return completedFuture(key -> unavailable(key, "Transactions are not supported. Unset transactional.id."));
        }
        if (keyType != GROUP) {
            return completedFuture(key -> new Coordinator(
                    key, -1, "", -1, ErrorCode.INVALID_REQUEST, "There is no coordinator of type " + keyType + "."));
        }
        ClusterSnapshot cluster = metadata.snapshot();
        var offsets = new SnapshotTopics(cluster).named(InternalTopics.OFFSETS);
        if (offsets.isPresent()) {
            return completedFuture(
                    groupId -> find(groupId, offsets.get().partitionCount(), cluster, caller.listener()));
        }
        return offsetsTopic
                .create()
                .thenApply(outcome -> groupId -> unavailable(
                        groupId, outcome.isFailure() ? outcome.message() : "The offsets topic is being created."));
    }

    private static Coordinator find(String groupId, int partitionCount, ClusterSnapshot cluster, String listener) {
        var partition =
                new TopicPartition(InternalTopics.OFFSETS, GroupCoordinator.partitionOf(groupId, partitionCount));
        Optional<Node> leader = cluster.partition(partition)
                .flatMap(state -> cluster.node(state.term().leader(), listener));
        return leader.map(node -> new Coordinator(groupId, node.id(), node.host(), node.port(), ErrorCode.NONE, null))
                .orElseGet(() -> unavailable(groupId, partition + ", which holds the group, has no leader."));
    }

    private static Coordinator unavailable(String key, @Nullable String reason) {
        return new Coordinator(key, -1, "", -1, ErrorCode.COORDINATOR_NOT_AVAILABLE, reason);
    }
}
