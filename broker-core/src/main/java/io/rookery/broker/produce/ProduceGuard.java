package io.rookery.broker.produce;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.WRITE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.network.Reply;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.RecordBatch;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Guards writes. Unlike the other guards it must free what it refuses, and may have no answer to put an error in. */
final class ProduceGuard {
    private ProduceGuard() {}

    static CompletionStage<Reply> check(
            Access access, ProduceRequest request, Function<ProduceRequest, CompletionStage<Reply>> pipeline) {
        String id = request.transactionalId();
        if (isTransactional(request) && (id == null || !access.allows(WRITE, TRANSACTIONAL_ID, id))) {
            var error = new ApiError(TRANSACTIONAL_ID_AUTHORIZATION_FAILED, access.lacks(WRITE, TRANSACTIONAL_ID));
            return refuse(request, new AuthorizedItems<>(List.of(), request.topicData()), error, pipeline);
        }
        var topics = AuthorizedItems.of(
                request.topicData(),
                topic -> isUnknownId(access.version(), topic) || access.allows(WRITE, TOPIC, topic.name()));
        return topics.denied().isEmpty()
                ? pipeline.apply(request)
                : refuse(
                        request,
                        topics,
                        new ApiError(TOPIC_AUTHORIZATION_FAILED, access.lacks(WRITE, TOPIC)),
                        pipeline);
    }

    /** A producer whose metadata has lost a topic for a moment sends a zero id, and a denial would fail its records. */
    private static boolean isUnknownId(int version, ProduceRequest.Topic topic) {
        return version >= ProduceModule.FIRST_VERSION_BY_ID && topic.name().isEmpty();
    }

    private static boolean isTransactional(ProduceRequest request) {
        for (var topic : request.topicData()) {
            for (var partition : topic.partitionData()) {
                if (partition.records() instanceof Records.InBuffer records
                        && records.sizeInBytes() >= RecordBatch.HEADER_BYTES
                        && RecordBatch.first(records.buffer()).isTransactional()) {
                    return true;
                }
            }
        }
        return false;
    }

    private static CompletionStage<Reply> refuse(
            ProduceRequest request,
            AuthorizedItems<ProduceRequest.Topic> topics,
            ApiError error,
            Function<ProduceRequest, CompletionStage<Reply>> pipeline) {
        topics.denied().forEach(ProduceRequest.Topic::release);
        return topics.serve(
                allowed -> pipeline.apply(request.toBuilder().topicData(allowed).build()),
                new Reply.Answer(ProduceResponse.DEFAULT),
                reply -> request.acks() != 0
                                && reply instanceof Reply.Answer answer
                                && answer.response() instanceof ProduceResponse response
                        ? new Reply.Answer(response.toBuilder()
                                .responses(topics.withRefusals(response.responses(), topic -> refusal(topic, error)))
                                .build())
                        : new Reply.HangUp("a write got " + error.code()));
    }

    private static ProduceResponse.Topic refusal(ProduceRequest.Topic topic, ApiError error) {
        var refused = ProduceResponse.Partition.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .baseOffset(-1);
        return new ProduceResponse.Topic(
                topic.name(),
                topic.topicId(),
                AuthorizedItems.each(
                        topic.partitionData(),
                        partition -> refused.index(partition.index()).build()));
    }
}
