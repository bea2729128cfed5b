package io.rookery.broker.produce;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.protocol.message.DescribeProducersResponse;
import io.rookery.replication.replica.Replicas;
import java.util.Comparator;
import java.util.concurrent.CompletionStage;

/** Lists the producers that a replica knows. A follower answers too, so that replicas can be compared. */
public record DescribeProducersHandler(Replicas replicas)
        implements Handler<DescribeProducersRequest, DescribeProducersResponse> {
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
}
