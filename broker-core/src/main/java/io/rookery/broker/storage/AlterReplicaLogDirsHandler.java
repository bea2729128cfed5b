package io.rookery.broker.storage;

import static io.rookery.protocol.acl.AclOperation.ALTER;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.log.move.DirectoryMoves;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayLogs;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import io.rookery.protocol.message.Api;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts moves between this broker's log directories, and deletes its stray logs or gives them to a topic. */
record AlterReplicaLogDirsHandler(DirectoryMoves moves, StrayLogs strays, MetadataCache metadata, Executor workers)
        implements Handler<AlterReplicaLogDirsRequest, AlterReplicaLogDirsResponse> {
    private static final Logger LOG = LoggerFactory.getLogger(AlterReplicaLogDirsHandler.class);

    Route route() {
        return Route.of(Api.ALTER_REPLICA_LOG_DIRS, AlterReplicaLogDirsRequest.class)
                .needsOnCluster(ALTER, AlterReplicaLogDirsHandler::refuse)
                .auditedBy(
                        (request, response) -> Stream.concat(auditMoves(response), auditStrayLogs(request, response)))
                .handledBy(this);
    }

    @Override
    public CompletionStage<AlterReplicaLogDirsResponse> handle(Caller caller, AlterReplicaLogDirsRequest request) {
        return CompletableFuture.supplyAsync(
                () -> new AlterReplicaLogDirsResponse(
                        0,
                        answer(targets(request)),
                        request.strayLogs().stream().map(this::alter).toList()),
                workers);
    }

    private AlterReplicaLogDirsResponse.StrayLog alter(AlterReplicaLogDirsRequest.StrayLog asked) {
        try {
            // Only a path that this broker has listed is ever touched.
            Path path = strays.pathNamed(asked.path());
            if (asked.delete()) {
                strays.delete(path);
                LOG.info("Deleting {} on request", path);
            } else {
                strays.restoreAs(path, topicOf(asked));
            }
            return new AlterReplicaLogDirsResponse.StrayLog(asked.path(), ErrorCode.NONE, null);
        } catch (ApiException refusal) {
            return new AlterReplicaLogDirsResponse.StrayLog(asked.path(), refusal.code(), refusal.getMessage());
        }
    }

    private static StrayLog.Topic topicOf(AlterReplicaLogDirsRequest.StrayLog asked) {
        TopicNames.validate(asked.restoreTopic());
        if (asked.restoreTopicId().isZero()) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "Give the id of the topic that is to have the log.");
        }
        return new StrayLog.Topic(asked.restoreTopic(), asked.restoreTopicId());
    }

    /** Of a partition that is named twice, the last mention counts. */
    private static Map<TopicPartition, String> targets(AlterReplicaLogDirsRequest request) {
        Map<TopicPartition, String> targets = new LinkedHashMap<>();
        for (var directory : request.dirs()) {
            for (var topic : directory.topics()) {
                topic.partitions()
                        .forEach(index -> targets.put(new TopicPartition(topic.name(), index), directory.path()));
            }
        }
        return targets;
    }

    private List<AlterReplicaLogDirsResponse.Topic> answer(Map<TopicPartition, String> targets) {
        return Grouping.byTopic(
                targets.entrySet(),
                target -> target.getKey().topic(),
                (topic, ofTopic) -> new AlterReplicaLogDirsResponse.Topic(
                        topic,
                        ofTopic.stream()
                                .map(target -> new AlterReplicaLogDirsResponse.Partition(
                                        target.getKey().partition(), move(target.getKey(), target.getValue())))
                                .toList()));
    }

    private ErrorCode move(TopicPartition id, String directory) {
        try {
            if (moves.move(id, directory)) {
                return ErrorCode.NONE;
            }
            return metadata.snapshot().partition(id).isPresent()
                    ? ErrorCode.REPLICA_NOT_AVAILABLE
                    : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
        } catch (ApiException refusal) {
            return refusal.code() == ErrorCode.NOT_LEADER_OR_FOLLOWER
                    ? ErrorCode.REPLICA_NOT_AVAILABLE
                    : refusal.code();
        }
    }

    private static AlterReplicaLogDirsResponse refuse(AlterReplicaLogDirsRequest request, ApiError error) {
        return new AlterReplicaLogDirsResponse(
                0,
                request.dirs().stream()
                        .flatMap(directory -> directory.topics().stream())
                        .map(topic -> new AlterReplicaLogDirsResponse.Topic(
                                topic.name(),
                                AuthorizedItems.each(
                                        topic.partitions(),
                                        index -> new AlterReplicaLogDirsResponse.Partition(index, error.code()))))
                        .toList(),
                AuthorizedItems.each(
                        request.strayLogs(),
                        stray ->
                                new AlterReplicaLogDirsResponse.StrayLog(stray.path(), error.code(), error.message())));
    }

    private static Stream<AuditEntry> auditMoves(AlterReplicaLogDirsResponse response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "partition",
                                topic.topicName() + "-" + partition.partitionIndex())));
    }

    /** The answer has an item for each that the request names, in the same order. */
    private static Stream<AuditEntry> auditStrayLogs(
            AlterReplicaLogDirsRequest request, AlterReplicaLogDirsResponse response) {
        return IntStream.range(0, response.strayLogs().size()).mapToObj(index -> {
            var asked = request.strayLogs().get(index);
            ErrorCode outcome = response.strayLogs().get(index).errorCode();
            return asked.delete()
                    ? AuditEntry.of(outcome, "delete-stray", asked.path())
                    : AuditEntry.of(outcome, "restore-stray", asked.path(), "topic", asked.restoreTopic());
        });
    }
}
