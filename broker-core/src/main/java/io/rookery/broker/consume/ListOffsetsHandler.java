package io.rookery.broker.consume;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.replication.replica.Replicas;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Finds offsets by time or by end. A search by time reads files, so it leaves the loop. */
public record ListOffsetsHandler(Replicas replicas, Executor workers)
        implements Handler<ListOffsetsRequest, ListOffsetsResponse> {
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
}
