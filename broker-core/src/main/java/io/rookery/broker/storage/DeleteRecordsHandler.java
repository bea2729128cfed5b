package io.rookery.broker.storage;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.TopicRules;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Access;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteRecordsResponse;
import io.rookery.replication.trim.DeleteRecordsResult;
import io.rookery.replication.trim.RecordDeleter;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the records below an offset. Of a partition that is named twice, the last mention counts. */
record DeleteRecordsHandler(RecordDeleter deleter, MetadataCache metadata, TopicRules rules)
        implements Handler<DeleteRecordsRequest, DeleteRecordsResponse> {
    private static final Logger LOG = LoggerFactory.getLogger(DeleteRecordsHandler.class);

    private record Outcome(TopicPartition id, DeleteRecordsResult trimmed) {
        DeleteRecordsResponse.Partition answer() {
            return new DeleteRecordsResponse.Partition(id.partition(), trimmed.lowWatermark(), trimmed.error());
        }
    }

    Route route() {
        return Route.of(Api.DELETE_RECORDS, DeleteRecordsRequest.class)
                .guardedBy(DeleteRecordsHandler::authorize)
                .auditedBy((request, response) -> audit(response))
                .handledBy(this);
    }

    @Override
    public CompletionStage<DeleteRecordsResponse> handle(Caller caller, DeleteRecordsRequest request) {
        Map<TopicPartition, Long> offsets = new LinkedHashMap<>();
        for (var topic : request.topics()) {
            topic.partitions()
                    .forEach(asked ->
                            offsets.put(new TopicPartition(topic.name(), asked.partitionIndex()), asked.offset()));
        }
        List<CompletionStage<Outcome>> outcomes = new ArrayList<>();
        offsets.forEach((id, offset) -> outcomes.add(
                trim(caller, id, offset, request.timeoutMs()).thenApply(trimmed -> new Outcome(id, trimmed))));
        return Stages.all(outcomes).thenApply(DeleteRecordsHandler::answer);
    }

    private CompletionStage<DeleteRecordsResult> trim(Caller caller, TopicPartition id, long asked, int timeoutMillis) {
        if (metadata.snapshot().partition(id).isEmpty()) {
            return completedFuture(DeleteRecordsResult.refused(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION));
        }
        if (InternalTopics.contains(id.topic())) {
            return completedFuture(DeleteRecordsResult.refused(ErrorCode.INVALID_TOPIC_EXCEPTION));
        }
        // A check can take time, and must cover all that is then deleted.
        long offset = deleter.resolve(id, asked);
        return rules.checkDeleteRecords(caller, id, offset)
                .handle((passed, failure) -> ApiErrors.of(failure))
                .thenCompose(error -> {
                    if (!error.isFailure()) {
                        return deleter.trim(id, offset, timeoutMillis);
                    }
                    // The answer has no place for the reason.
                    LOG.info("Refused to delete records of {}: {}", id, error.message());
                    return completedFuture(DeleteRecordsResult.refused(error.code()));
                });
    }

    private static DeleteRecordsResponse answer(List<Outcome> outcomes) {
        return new DeleteRecordsResponse(
                0,
                Grouping.byTopic(
                        outcomes,
                        outcome -> outcome.id().topic(),
                        (topic, ofTopic) -> new DeleteRecordsResponse.Topic(
                                topic, ofTopic.stream().map(Outcome::answer).toList())));
    }

    private static CompletionStage<DeleteRecordsResponse> authorize(
            Access access,
            DeleteRecordsRequest request,
            Function<DeleteRecordsRequest, CompletionStage<DeleteRecordsResponse>> handler) {
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(DELETE, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                DeleteRecordsResponse.DEFAULT,
                response -> new DeleteRecordsResponse(
                        0, topics.withRefusals(response.topics(), DeleteRecordsHandler::refusal)));
    }

    private static DeleteRecordsResponse.Topic refusal(DeleteRecordsRequest.Topic topic) {
        return new DeleteRecordsResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new DeleteRecordsResponse.Partition(
                                asked.partitionIndex(), -1, TOPIC_AUTHORIZATION_FAILED)));
    }

    private static Stream<AuditEntry> audit(DeleteRecordsResponse response) {
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "partition",
                                topic.name() + "-" + partition.partitionIndex(),
                                "start",
                                partition.lowWatermark())));
    }
}
