package io.rookery.broker.consume;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.replication.replica.Replicas;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Finds offsets by time or by end. A search by time reads files, so it leaves the loop. */
record ListOffsetsHandler(Replicas replicas, Executor workers)
        implements Handler<ListOffsetsRequest, ListOffsetsResponse> {
    private static final int CONSUMER = -1;

    Route route() {
        return Route.of(Api.LIST_OFFSETS, ListOffsetsRequest.class)
                .guardedBy(ListOffsetsHandler::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<ListOffsetsResponse> handle(Caller caller, ListOffsetsRequest request) {
        var search = new OffsetSearch(caller.version(), request.replicaId(), request.isolationLevel() == 1);
        boolean quick = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(search::isQuick);
        return CompletableFuture.supplyAsync(() -> answer(search, request), quick ? Runnable::run : workers);
    }

    private ListOffsetsResponse answer(OffsetSearch search, ListOffsetsRequest request) {
        Map<TopicPartition, Integer> mentions = new HashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(asked -> mentions.merge(
                                new TopicPartition(topic.name(), asked.partitionIndex()), 1, Integer::sum)));
        return new ListOffsetsResponse(
                0,
                request.topics().stream()
                        .map(topic -> new ListOffsetsResponse.Topic(
                                topic.name(),
                                topic.partitions().stream()
                                        .map(asked -> answer(
                                                search,
                                                new TopicPartition(topic.name(), asked.partitionIndex()),
                                                asked,
                                                mentions))
                                        .toList()))
                        .toList());
    }

    private ListOffsetsResponse.Partition answer(
            OffsetSearch search,
            TopicPartition id,
            ListOffsetsRequest.Partition asked,
            Map<TopicPartition, Integer> mentions) {
        try {
            if (mentions.getOrDefault(id, 0) > 1) {
                throw new ApiException(ErrorCode.INVALID_REQUEST, "The request names the partition twice.");
            }
            return search.find(replicas.get(id), asked)
                    .partitionIndex(id.partition())
                    .build();
        } catch (ApiException refusal) {
            return ListOffsetsResponse.Partition.builder()
                    .partitionIndex(id.partition())
                    .errorCode(refusal.code())
                    .build();
        }
    }

    private static CompletionStage<ListOffsetsResponse> authorize(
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
                response -> new ListOffsetsResponse(
                        0, topics.withRefusals(response.topics(), ListOffsetsHandler::refusal)));
    }

    private static ListOffsetsResponse.Topic refusal(ListOffsetsRequest.Topic topic) {
        var refused = ListOffsetsResponse.Partition.builder().errorCode(TOPIC_AUTHORIZATION_FAILED);
        return new ListOffsetsResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> refused.partitionIndex(asked.partitionIndex()).build()));
    }
}
