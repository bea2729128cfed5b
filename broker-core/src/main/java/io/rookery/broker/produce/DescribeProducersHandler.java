package io.rookery.broker.produce;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.protocol.message.DescribeProducersResponse;
import io.rookery.replication.replica.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Lists the producers that a replica knows. A follower answers too, so that replicas can be compared. */
record DescribeProducersHandler(Replicas replicas)
        implements Handler<DescribeProducersRequest, DescribeProducersResponse> {
    Route route() {
        return Route.of(Api.DESCRIBE_PRODUCERS, DescribeProducersRequest.class)
                .guardedBy(DescribeProducersHandler::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeProducersResponse> handle(Caller caller, DescribeProducersRequest request) {
        return completedFuture(new DescribeProducersResponse(
                0, request.topics().stream().map(this::describe).toList()));
    }

    private DescribeProducersResponse.Topic describe(DescribeProducersRequest.Topic topic) {
        return new DescribeProducersResponse.Topic(
                topic.name(),
                topic.partitionIndexes().stream()
                        .distinct()
                        .map(index -> describe(new TopicPartition(topic.name(), index)))
                        .toList());
    }

    private DescribeProducersResponse.Partition describe(TopicPartition id) {
        var answer = DescribeProducersResponse.Partition.builder().partitionIndex(id.partition());
        try {
            answer.activeProducers(replicas.get(id).log().producers().stream()
                    .sorted(Comparator.comparingLong(ProducerSummary::id))
                    .map(DescribeProducersHandler::describe)
                    .toList());
        } catch (ApiException refusal) {
            answer.errorCode(refusal.code()).errorMessage(refusal.getMessage());
        }
        return answer.build();
    }

    private static DescribeProducersResponse.Producer describe(ProducerSummary producer) {
        return new DescribeProducersResponse.Producer(
                producer.id(),
                producer.epoch(),
                producer.lastSequence(),
                producer.lastTimestamp(),
                producer.coordinatorEpoch(),
                producer.transactionStart());
    }

    private static CompletionStage<DescribeProducersResponse> authorize(
            Access access,
            DescribeProducersRequest request,
            Function<DescribeProducersRequest, CompletionStage<DescribeProducersResponse>> handler) {
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(new DescribeProducersRequest(allowed)),
                DescribeProducersResponse.DEFAULT,
                response -> new DescribeProducersResponse(
                        0, topics.withRefusals(response.topics(), topic -> refusal(topic, access.lacks(READ, TOPIC)))));
    }

    private static DescribeProducersResponse.Topic refusal(DescribeProducersRequest.Topic topic, String message) {
        return new DescribeProducersResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitionIndexes(),
                        index -> new DescribeProducersResponse.Partition(
                                index, TOPIC_AUTHORIZATION_FAILED, message, List.of())));
    }
}
