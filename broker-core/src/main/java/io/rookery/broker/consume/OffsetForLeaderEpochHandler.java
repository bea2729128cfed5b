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
import io.rookery.log.EpochEnd;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Tells where a leader epoch ends, from which a consumer or a follower sees whether the log was truncated. */
record OffsetForLeaderEpochHandler(Replicas replicas)
        implements Handler<OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse> {
    Route route() {
        return Route.of(Api.OFFSET_FOR_LEADER_EPOCH, OffsetForLeaderEpochRequest.class)
                .guardedBy(OffsetForLeaderEpochHandler::authorize)
                .notAudited()
                .handledBy(this);
    }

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

    private static CompletionStage<OffsetForLeaderEpochResponse> authorize(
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
                        0, topics.withRefusals(response.topics(), OffsetForLeaderEpochHandler::refusal)));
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
