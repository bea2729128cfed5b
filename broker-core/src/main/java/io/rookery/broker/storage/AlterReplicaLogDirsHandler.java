package io.rookery.broker.storage;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.controller.state.TopicNames;
import io.rookery.log.DirectoryMoves;
import io.rookery.log.StrayLog;
import io.rookery.log.StrayLogs;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts moves between this broker's log directories, and deletes its stray logs or gives them to a topic. Of a partition that is named twice, the last mention counts.
 */
record AlterReplicaLogDirsHandler(DirectoryMoves moves, StrayLogs strays, MetadataCache metadata, Executor workers)
        implements Handler<AlterReplicaLogDirsRequest, AlterReplicaLogDirsResponse> {
    private static final Logger LOG = LoggerFactory.getLogger(AlterReplicaLogDirsHandler.class);

    @Override
    public CompletionStage<AlterReplicaLogDirsResponse> handle(Caller caller, AlterReplicaLogDirsRequest request) {
        return CompletableFuture.supplyAsync(
                () -> new AlterReplicaLogDirsResponse(
                        0,
                        answer(targets(request)),
                        request.strayLogs().stream().map(this::alter).toList()),
                workers);
    }

    private AlterReplicaLogDirsResponse.StrayLog alter(AlterReplicaLogDirsRequest.StrayLog wish) {
        try {
            // Only a path that this broker has listed is ever touched.
            Path path = strays.pathNamed(wish.path());
            if (wish.delete()) {
                strays.delete(path);
                LOG.info("Deleting {} on request", path);
            } else {
                strays.restoreAs(path, topicOf(wish));
            }
            return new AlterReplicaLogDirsResponse.StrayLog(wish.path(), ErrorCode.NONE, null);
        } catch (ApiException refusal) {
            return new AlterReplicaLogDirsResponse.StrayLog(wish.path(), refusal.code(), refusal.getMessage());
        }
    }

    private static StrayLog.Topic topicOf(AlterReplicaLogDirsRequest.StrayLog wish) {
        TopicNames.validate(wish.restoreTopic());
        if (wish.restoreTopicId().isZero()) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "Give the id of the topic that is to have the log.");
        }
        return new StrayLog.Topic(wish.restoreTopic(), wish.restoreTopicId());
    }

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
            return metadata.termOf(id).isPresent()
                    ? ErrorCode.REPLICA_NOT_AVAILABLE
                    : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
        } catch (ApiException refusal) {
            return refusal.code() == ErrorCode.NOT_LEADER_OR_FOLLOWER
                    ? ErrorCode.REPLICA_NOT_AVAILABLE
                    : refusal.code();
        }
    }
}
