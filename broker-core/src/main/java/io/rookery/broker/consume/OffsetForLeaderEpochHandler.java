package io.rookery.broker.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.log.EpochEnd;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.concurrent.CompletionStage;

/** Tells where a leader epoch ends, from which a reader sees whether its place has been cut away. */
public record OffsetForLeaderEpochHandler(Replicas replicas)
        implements Handler<OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse> {
    @Override
    public CompletionStage<OffsetForLeaderEpochResponse> handle(Caller caller, OffsetForLeaderEpochRequest request) {
        return completedFuture(new OffsetForLeaderEpochResponse(
                0,
                request.topics().stream()
                        .map(topic -> new OffsetForLeaderEpochResponse.Topic(
                                topic.topic(),
                                topic.partitions().stream()
                                        .map(asked -> answer(topic.topic(), asked))
                                        .toList()))
                        .toList()));
    }

    private OffsetForLeaderEpochResponse.Partition answer(String topic, OffsetForLeaderEpochRequest.Partition asked) {
        var answer = OffsetForLeaderEpochResponse.Partition.builder().partition(asked.partition());
        try {
            Replica replica = replicas.get(new TopicPartition(topic, asked.partition()));
            replica.requireLeader(asked.currentLeaderEpoch());
            EpochEnd end = replica.log().endOfEpoch(asked.leaderEpoch());
            return answer.leaderEpoch(end.epoch()).endOffset(end.endOffset()).build();
        } catch (ApiException refusal) {
            return answer.errorCode(refusal.code()).build();
        }
    }
}
