package io.rookery.broker.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.coordinator.route.SnapshotTopics;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.Node;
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

/** Names the broker that leads the partition which holds a group or a transactional id. */
public record FindCoordinatorHandler(MetadataCache metadata, CoordinatorTopic offsets, CoordinatorTopic transactions)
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
        if (keyType != GROUP && keyType != TRANSACTION) {
            return completedFuture(key -> new Coordinator(
                    key, -1, "", -1, ErrorCode.INVALID_REQUEST, "There is no coordinator of type " + keyType + "."));
        }
        ClusterSnapshot cluster = metadata.snapshot();
        CoordinatorTopic topic = keyType == GROUP ? offsets : transactions;
        if (cluster.topic(topic.name()).isPresent()) {
            return completedFuture(key -> find(key, topic.name(), cluster, caller.listener()));
        }
        return topic.create()
                .thenApply(outcome -> key -> unavailable(
                        key, outcome.isFailure() ? outcome.message() : topic.name() + " is being created."));
    }

    private static Coordinator find(String key, String topic, ClusterSnapshot cluster, String listener) {
        TopicPartition partition =
                new SnapshotTopics(cluster).partitionOf(topic, key).orElseThrow();
        Optional<Node> leader = cluster.partition(partition)
                .flatMap(state -> cluster.node(state.term().leader(), listener));
        return leader.map(node -> new Coordinator(key, node.id(), node.host(), node.port(), ErrorCode.NONE, null))
                .orElseGet(() -> unavailable(key, partition + ", which holds it, has no leader."));
    }

    private static Coordinator unavailable(String key, @Nullable String reason) {
        return new Coordinator(key, -1, "", -1, ErrorCode.COORDINATOR_NOT_AVAILABLE, reason);
    }
}
