package io.rookery.broker.consume;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.api.route.Access;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Rights;
import io.rookery.api.route.Route;
import io.rookery.api.trace.RangeObservers;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.replication.fetch.FetchListener;
import io.rookery.replication.fetch.FetchOrigin;
import io.rookery.replication.fetch.FetchService;
import io.rookery.replication.fetch.PendingFetch;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads records, and adds the addresses of the leaders that the answer points to. */
record FetchHandler(
        FetchService fetches,
        OldFetches oldFetches,
        MetadataCache metadata,
        BrokerTraffic traffic,
        RangeObservers observers)
        implements Handler<FetchRequest, FetchResponse> {
    private static final int FIRST_VERSION_WITH_BATCHES = 4;

    Route route() {
        return Route.of(Api.FETCH, FetchRequest.class)
                .guardedBy(this::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<FetchResponse> handle(Caller caller, FetchRequest request) {
        boolean isOld = caller.version() < FIRST_VERSION_WITH_BATCHES;
        PendingFetch fetch = fetches.fetch(
                isOld ? OldFetches.capped(request) : request,
                caller.version(),
                origin(caller, request),
                isFromFollower(request) ? FetchListener.NONE : ObservedFetches.of(caller, observers),
                caller.loop());
        caller.connection().onEndOfWait(fetch.endWait());
        CompletionStage<FetchResponse> answer =
                isOld ? oldFetches.convert(request, caller.version(), fetch.response()) : fetch.response();
        return answer.thenApply(response -> {
            count(response, isFromFollower(request));
            return hasHints(response) ? withLeaders(response, caller.listener()) : response;
        });
    }

    private static boolean isFromFollower(FetchRequest request) {
        return request.replicaId() >= 0 || request.replicaState().replicaId() >= 0;
    }

    private static FetchOrigin origin(Caller caller, FetchRequest request) {
        Rights rights = caller.rights();
        if (rights == null) {
            return FetchOrigin.UNCHECKED;
        }
        return new FetchOrigin(
                caller.principal(),
                isFromFollower(request) ? FetchOrigin.ALL_TOPICS : rights.onTopics(AclOperation.READ));
    }

    private void count(FetchResponse response, boolean toFollower) {
        for (var topic : response.responses()) {
            long bytes = 0;
            for (var partition : topic.partitions()) {
                Records records = partition.records();
                bytes += records == null ? 0 : records.sizeInBytes();
                if (partition.errorCode() != ErrorCode.NONE) {
                    traffic.of(topic.topic(), topic.topicId()).failed(Api.FETCH, partition.errorCode());
                }
            }
            if (bytes > 0) {
                traffic.of(topic.topic(), topic.topicId())
                        .add(toFollower ? Flow.REPLICATION_BYTES_OUT : Flow.BYTES_OUT, bytes);
            }
        }
    }

    private static boolean hasHints(FetchResponse response) {
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                if (partition.currentLeader().leaderId() >= 0) {
                    return true;
                }
            }
        }
        return false;
    }

    private FetchResponse withLeaders(FetchResponse response, String listener) {
        Stream<Integer> leaders = response.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(answer -> answer.currentLeader().leaderId());
        return response.toBuilder()
                .nodeEndpoints(metadata.snapshot().nodes(leaders, listener).stream()
                        .map(node -> new FetchResponse.Node(node.id(), node.host(), node.port(), node.rack()))
                        .toList())
                .build();
    }

    public static FetchResponse refuse(FetchRequest request, ErrorCode error) {
        var refusal = FetchResponse.Partition.builder().errorCode(error).highWatermark(-1);
        return FetchResponse.builder()
                .responses(request.topics().stream()
                        .map(topic -> new FetchResponse.Topic(
                                topic.topic(),
                                topic.topicId(),
                                topic.partitions().stream()
                                        .map(partition -> refusal.partitionIndex(partition.partition())
                                                .build())
                                        .toList()))
                        .toList())
                .build();
    }

    /** A consumer's session holds topics that its requests do not name, so the reader asks for each itself. */
    private CompletionStage<FetchResponse> authorize(
            Access access, FetchRequest request, Function<FetchRequest, CompletionStage<FetchResponse>> handler) {
        if (isFromFollower(request)) {
            return access.allowsOnCluster(CLUSTER_ACTION) ? handler.apply(request) : completedFuture(refuse(request));
        }
        return handler.apply(request).thenApply(response -> {
            for (var topic : response.responses()) {
                if (!topic.partitions().isEmpty()
                        && topic.partitions().get(0).errorCode() == TOPIC_AUTHORIZATION_FAILED) {
                    String name = metadata.snapshot().topicNames().getOrDefault(topic.topicId(), topic.topic());
                    access.auditor().denied(access.call(), READ, TOPIC, name);
                }
            }
            return response;
        });
    }

    private static FetchResponse refuse(FetchRequest request) {
        if (request.sessionEpoch() > 0) {
            return FetchResponse.builder()
                    .errorCode(ErrorCode.FETCH_SESSION_ID_NOT_FOUND)
                    .build();
        }
        return refuse(request, TOPIC_AUTHORIZATION_FAILED);
    }
}
