package io.rookery.broker.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Tells a client the brokers and the leaders. */
record MetadataHandler(String clusterId, MetadataCache cache, MissingTopics missing)
        implements Handler<MetadataRequest, MetadataResponse> {
    private static final int FIRST_VERSION_WITH_LISTENER_ERROR = 6;
    private static final int FIRST_VERSION_BY_ID = 12;

    Route route(boolean createsTopics) {
        return Route.of(Api.METADATA, MetadataRequest.class)
                .guardedBy(new MetadataGuard(createsTopics))
                .notAudited()
                .handledBy((caller, request) ->
                        cache.afterFailover(request, caller.loop(), () -> handle(caller, request)));
    }

    @Override
    public CompletionStage<MetadataResponse> handle(Caller caller, MetadataRequest request) {
        ClusterSnapshot cluster = cache.snapshot();
        List<MetadataRequest.Topic> asked = request.topics();
        CompletionStage<List<MetadataResponse.Topic>> topics =
                asked == null || (asked.isEmpty() && caller.version() == 0)
                        ? completedFuture(cluster.topics().values().stream()
                                .map(topic -> describe(caller, request, cluster, topic))
                                .toList())
                        : Stages.all(asked.stream()
                                .map(MetadataHandler::byIdOrName)
                                .distinct()
                                .map(topic -> lookUp(caller, request, cluster, topic))
                                .toList());
        return topics.thenApply(described -> MetadataResponse.builder()
                .brokers(cluster.nodes(caller.listener()).stream()
                        .map(node -> new MetadataResponse.Broker(node.id(), node.host(), node.port(), node.rack()))
                        .toList())
                .clusterId(clusterId)
                .controllerId(cluster.liveControllerId())
                .topics(described)
                .clusterAuthorizedOperations(
                        AuthorizedOperations.onCluster(request.includeClusterAuthorizedOperations()))
                .build());
    }

    // Otherwise one id under many names would be described many times.
    private static MetadataRequest.Topic byIdOrName(MetadataRequest.Topic asked) {
        return asked.topicId().isZero() ? asked : new MetadataRequest.Topic(asked.topicId(), null);
    }

    private CompletionStage<MetadataResponse.Topic> lookUp(
            Caller caller, MetadataRequest request, ClusterSnapshot cluster, MetadataRequest.Topic asked) {
        boolean byId = asked.name() == null || !asked.topicId().isZero();
        if (byId && caller.version() < FIRST_VERSION_BY_ID) {
            return completedFuture(refusal(asked, ErrorCode.INVALID_REQUEST));
        }
        // The controller has not reached this broker yet. Told that its topic is gone, librdkafka drops its records.
        if (cluster.brokers().isEmpty()) {
            return completedFuture(refusal(asked, ErrorCode.LEADER_NOT_AVAILABLE));
        }
        String name = byId ? cluster.topicNames().get(asked.topicId()) : asked.name();
        if (name == null) {
            return completedFuture(
                    refusal(new MetadataRequest.Topic(asked.topicId(), null), ErrorCode.UNKNOWN_TOPIC_ID));
        }
        Optional<TopicState> topic = cluster.topic(name);
        return topic.isPresent()
                ? completedFuture(describe(caller, request, cluster, topic.get()))
                : missing.explainOrCreate(name, request.allowAutoTopicCreation())
                        .thenApply(error -> refusal(asked, error));
    }

    private static MetadataResponse.Topic refusal(MetadataRequest.Topic asked, ErrorCode error) {
        return MetadataResponse.Topic.builder()
                .errorCode(error)
                .name(asked.name())
                .topicId(asked.topicId())
                .isInternal(asked.name() != null && InternalTopics.contains(asked.name()))
                .build();
    }

    private static MetadataResponse.Topic describe(
            Caller caller, MetadataRequest request, ClusterSnapshot cluster, TopicState topic) {
        List<MetadataResponse.Partition> partitions =
                new ArrayList<>(topic.partitions().size());
        topic.partitions().forEach((index, state) -> partitions.add(describe(caller, cluster, index, state)));
        return new MetadataResponse.Topic(
                ErrorCode.NONE,
                topic.name(),
                topic.id(),
                InternalTopics.contains(topic.name()),
                partitions,
                AuthorizedOperations.onTopic(request.includeTopicAuthorizedOperations()));
    }

    private static MetadataResponse.Partition describe(
            Caller caller, ClusterSnapshot cluster, int index, PartitionMetadata state) {
        Predicate<Integer> reachable = id -> cluster.node(id, caller.listener()).isPresent();
        // Version 0 clients look every replica up among the listed brokers.
        UnaryOperator<List<Integer>> listed =
                ids -> caller.version() == 0 ? ids.stream().filter(reachable).toList() : ids;
        List<Integer> replicas = listed.apply(state.replicas());
        int leader = state.term().leader();
        ErrorCode error = replicas.size() < state.replicas().size() ? ErrorCode.REPLICA_NOT_AVAILABLE : ErrorCode.NONE;
        if (!reachable.test(leader)) {
            boolean lacksListener =
                    cluster.brokers().containsKey(leader) && caller.version() >= FIRST_VERSION_WITH_LISTENER_ERROR;
            error = lacksListener ? ErrorCode.LISTENER_NOT_FOUND : ErrorCode.LEADER_NOT_AVAILABLE;
            leader = LeaderAndEpoch.NO_LEADER;
        }
        return new MetadataResponse.Partition(
                error,
                index,
                leader,
                state.term().epoch(),
                replicas,
                listed.apply(state.isr()),
                state.offlineReplicas());
    }
}
