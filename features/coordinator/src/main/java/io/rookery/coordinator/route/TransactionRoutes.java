package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.IDEMPOTENT_WRITE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.AclOperation.WRITE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.access.Guards;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddOffsetsToTxnResponse;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Guards what idempotent and transactional producers send, but for their records. */
final class TransactionRoutes {
    private static final int FIRST_VERSION_FROM_BROKERS = 4;

    private TransactionRoutes() {}

    static void addTo(Guards guards) {
        guards.require(
                Api.INIT_PRODUCER_ID,
                InitProducerIdRequest.class,
                TransactionRoutes::allowsProducerId,
                request -> new InitProducerIdResponse(
                        0,
                        request.transactionalId() == null
                                ? CLUSTER_AUTHORIZATION_FAILED
                                : TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                        -1,
                        (short) -1));
        guards.add(Api.ADD_PARTITIONS_TO_TXN, AddPartitionsToTxnRequest.class, TransactionRoutes::addPartitions);
        guards.add(Api.ADD_OFFSETS_TO_TXN, AddOffsetsToTxnRequest.class, (access, request, handler) -> {
            ErrorCode error = checkGroup(access, request.transactionalId(), request.groupId());
            return error == ErrorCode.NONE
                    ? handler.apply(request)
                    : completedFuture(new AddOffsetsToTxnResponse(0, error));
        });
        guards.add(Api.TXN_OFFSET_COMMIT, TxnOffsetCommitRequest.class, TransactionRoutes::commitOffsets);
        guards.require(
                Api.END_TXN,
                EndTxnRequest.class,
                (access, request) -> access.allows(WRITE, TRANSACTIONAL_ID, request.transactionalId()),
                request -> EndTxnResponse.builder()
                        .errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED)
                        .build());
    }

    private static boolean allowsProducerId(Access access, InitProducerIdRequest request) {
        String id = request.transactionalId();
        return id != null
                ? access.allows(WRITE, TRANSACTIONAL_ID, id)
                : access.grants().holdsOnAny(WRITE, TOPIC) || access.allowsOnCluster(IDEMPOTENT_WRITE);
    }

    /** A request adds all of its partitions or none. */
    private static CompletionStage<AddPartitionsToTxnResponse> addPartitions(
            Access access,
            AddPartitionsToTxnRequest request,
            Function<AddPartitionsToTxnRequest, CompletionStage<AddPartitionsToTxnResponse>> handler) {
        if (access.version() >= FIRST_VERSION_FROM_BROKERS) {
            return access.allowsOnCluster(CLUSTER_ACTION)
                    ? handler.apply(request)
                    : completedFuture(AddPartitionsToTxnResponse.builder()
                            .errorCode(CLUSTER_AUTHORIZATION_FAILED)
                            .build());
        }
        List<AddPartitionsToTxnResponse.Topic> refusals;
        if (access.allows(WRITE, TRANSACTIONAL_ID, request.v3AndBelowTransactionalId())) {
            var topics =
                    AuthorizedItems.of(request.v3AndBelowTopics(), topic -> access.allows(WRITE, TOPIC, topic.name()));
            if (topics.denied().isEmpty()) {
                return handler.apply(request);
            }
            refusals = topics.withRefusals(
                    AuthorizedItems.each(topics.allowed(), topic -> refusal(topic, ErrorCode.OPERATION_NOT_ATTEMPTED)),
                    topic -> refusal(topic, TOPIC_AUTHORIZATION_FAILED));
        } else {
            refusals = AuthorizedItems.each(
                    request.v3AndBelowTopics(), topic -> refusal(topic, TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
        }
        return completedFuture(AddPartitionsToTxnResponse.builder()
                .resultsByTopicV3AndBelow(refusals)
                .build());
    }

    private static AddPartitionsToTxnResponse.Topic refusal(AddPartitionsToTxnRequest.Topic topic, ErrorCode error) {
        return new AddPartitionsToTxnResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(), index -> new AddPartitionsToTxnResponse.Partition(index, error)));
    }

    private static ErrorCode checkGroup(Access access, String transactionalId, String groupId) {
        if (!access.allows(WRITE, TRANSACTIONAL_ID, transactionalId)) {
            return TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        }
        return access.allows(READ, GROUP, groupId) ? ErrorCode.NONE : GROUP_AUTHORIZATION_FAILED;
    }

    private static CompletionStage<TxnOffsetCommitResponse> commitOffsets(
            Access access,
            TxnOffsetCommitRequest request,
            Function<TxnOffsetCommitRequest, CompletionStage<TxnOffsetCommitResponse>> handler) {
        ErrorCode error = checkGroup(access, request.transactionalId(), request.groupId());
        if (error != ErrorCode.NONE) {
            return completedFuture(new TxnOffsetCommitResponse(
                    0, AuthorizedItems.each(request.topics(), topic -> refusal(topic, error))));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                TxnOffsetCommitResponse.DEFAULT,
                response -> new TxnOffsetCommitResponse(
                        0,
                        topics.withRefusals(response.topics(), topic -> refusal(topic, TOPIC_AUTHORIZATION_FAILED))));
    }

    private static TxnOffsetCommitResponse.Topic refusal(TxnOffsetCommitRequest.Topic topic, ErrorCode error) {
        return new TxnOffsetCommitResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new TxnOffsetCommitResponse.Partition(asked.partitionIndex(), error)));
    }
}
