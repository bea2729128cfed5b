package io.rookery.broker.access;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.consume.FetchHandler;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochResponse;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Guards the reading of records and of their offsets. */
record ReadingGuards(MetadataCache metadata) {
    private static final int CONSUMER = -1;

    void addTo(Guards guards) {
        guards.add(Api.FETCH, FetchRequest.class, this::fetch);
        guards.add(Api.LIST_OFFSETS, ListOffsetsRequest.class, ReadingGuards::listOffsets);
        guards.add(Api.OFFSET_FOR_LEADER_EPOCH, OffsetForLeaderEpochRequest.class, ReadingGuards::endsOfEpochs);
    }

    /** A consumer's session holds topics that its requests do not name, so the reader asks for each itself. */
    private CompletionStage<FetchResponse> fetch(
            Access access, FetchRequest request, Function<FetchRequest, CompletionStage<FetchResponse>> handler) {
        if (FetchHandler.isFromFollower(request)) {
            return access.allowsOnCluster(CLUSTER_ACTION) ? handler.apply(request) : completedFuture(refuse(request));
        }
        return handler.apply(request).thenApply(response -> {
            for (var topic : response.responses()) {
                if (!topic.partitions().isEmpty()
                        && topic.partitions().get(0).errorCode() == TOPIC_AUTHORIZATION_FAILED) {
                    String name = metadata.snapshot().topicNames().getOrDefault(topic.topicId(), topic.topic());
                    access.audit().denied(access.call(), READ, TOPIC, name);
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
        return FetchHandler.refuse(request, TOPIC_AUTHORIZATION_FAILED);
    }

    private static CompletionStage<ListOffsetsResponse> listOffsets(
            Access access,
            ListOffsetsRequest request,
            Function<ListOffsetsRequest, CompletionStage<ListOffsetsResponse>> handler) {
        // Followers and the controller ask too, and a broker need have no right on any topic.
        boolean fromBroker = request.replicaId() != CONSUMER && access.holdsOnCluster(CLUSTER_ACTION);
        var topics = AuthorizedItems.of(
                request.topics(), topic -> fromBroker || access.allows(DESCRIBE, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                ListOffsetsResponse.DEFAULT,
                response -> new ListOffsetsResponse(0, topics.withRefusals(response.topics(), ReadingGuards::refusal)));
    }

    private static ListOffsetsResponse.Topic refusal(ListOffsetsRequest.Topic topic) {
        var refused = ListOffsetsResponse.Partition.builder().errorCode(TOPIC_AUTHORIZATION_FAILED);
        return new ListOffsetsResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> refused.partitionIndex(asked.partitionIndex()).build()));
    }

    private static CompletionStage<OffsetForLeaderEpochResponse> endsOfEpochs(
            Access access,
            OffsetForLeaderEpochRequest request,
            Function<OffsetForLeaderEpochRequest, CompletionStage<OffsetForLeaderEpochResponse>> handler) {
        var topics = AuthorizedItems.of(
                request.topics(),
                topic -> access.holdsOnCluster(CLUSTER_ACTION) || access.allows(DESCRIBE, TOPIC, topic.topic()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                OffsetForLeaderEpochResponse.DEFAULT,
                response -> new OffsetForLeaderEpochResponse(
                        0, topics.withRefusals(response.topics(), ReadingGuards::refusal)));
    }

    private static OffsetForLeaderEpochResponse.Topic refusal(OffsetForLeaderEpochRequest.Topic topic) {
        var refused = OffsetForLeaderEpochResponse.Partition.builder().errorCode(TOPIC_AUTHORIZATION_FAILED);
        return new OffsetForLeaderEpochResponse.Topic(
                topic.topic(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> refused.partition(asked.partition()).build()));
    }
}
