package io.rookery.broker.consume;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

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
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Finds offsets by time or by end. A search by time reads files, so it leaves the loop. */
record ListOffsetsHandler(Replicas replicas, Scheduler scheduler)
        implements Handler<ListOffsetsRequest, ListOffsetsResponse> {
    private static final int CONSUMER = -1;
    private static final int DEFAULT_TIMEOUT_MILLIS = 30_000;

    Route route() {
        return Route.of(Api.LIST_OFFSETS, ListOffsetsRequest.class)
                .guardedBy(ListOffsetsHandler::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<ListOffsetsResponse> handle(Caller caller, ListOffsetsRequest request) {
        var search = new OffsetSearch(
                caller.version(), request.replicaId(), request.isolationLevel() == 1, scheduler.clientReaders());
        boolean quick = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(search::isQuick);
        return CompletableFuture.supplyAsync(
                        () -> answer(search, request), quick ? Runnable::run : scheduler.clientReaders())
                .thenCompose(answer -> answer);
    }

    private CompletionStage<ListOffsetsResponse> answer(OffsetSearch search, ListOffsetsRequest request) {
        Map<TopicPartition, Integer> mentions = new HashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(asked -> mentions.merge(
                                new TopicPartition(topic.name(), asked.partitionIndex()), 1, Integer::sum)));
        int timeoutMillis = request.timeoutMs() > 0 ? request.timeoutMs() : DEFAULT_TIMEOUT_MILLIS;
        return Stages.all(request.topics().stream()
                        .map(topic -> Stages.all(topic.partitions().stream()
                                        .map(asked -> {
                                            var id = new TopicPartition(topic.name(), asked.partitionIndex());
                                            return within(timeoutMillis, find(search, id, asked, mentions))
                                                    .thenApply(found -> found.partitionIndex(id.partition())
                                                            .build());
                                        })
                                        .toList())
                                .thenApply(answers -> new ListOffsetsResponse.Topic(topic.name(), answers)))
                        .toList())
                .thenApply(topics -> new ListOffsetsResponse(0, topics));
    }

    private CompletableFuture<ListOffsetsResponse.Partition.Builder> find(
            OffsetSearch search,
            TopicPartition id,
            ListOffsetsRequest.Partition asked,
            Map<TopicPartition, Integer> mentions) {
        return completedFuture(id)
                .thenCompose(any -> {
                    if (mentions.getOrDefault(id, 0) > 1) {
                        throw new ApiException(ErrorCode.INVALID_REQUEST, "The request names the partition twice.");
                    }
                    return search.find(replicas.get(id), asked);
                })
                .exceptionally(failure -> {
                    if (Stages.cause(failure) instanceof ApiException refusal) {
                        return ListOffsetsResponse.Partition.builder().errorCode(refusal.code());
                    }
                    throw new CompletionException(Stages.cause(failure));
                });
    }

    /** Only a search in remote storage is still under way here. */
    private CompletionStage<ListOffsetsResponse.Partition.Builder> within(
            int millis, CompletableFuture<ListOffsetsResponse.Partition.Builder> search) {
        if (!search.isDone()) {
            Timer timer = scheduler.after(
                    millis,
                    () -> search.complete(
                            ListOffsetsResponse.Partition.builder().errorCode(ErrorCode.REQUEST_TIMED_OUT)));
            search.whenComplete((found, failure) -> timer.cancel());
        }
        return search;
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
