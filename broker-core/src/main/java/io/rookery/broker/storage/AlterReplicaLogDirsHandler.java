package io.rookery.broker.storage;

import io.rookery.broker.api.Caller;
import io.rookery.broker.api.Handler;
import io.rookery.broker.metadata.MetadataCache;
import io.rookery.log.DirectoryMoves;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Starts moves between this broker's log directories. Of a partition that is named twice, the last mention counts. */
record AlterReplicaLogDirsHandler(DirectoryMoves moves, MetadataCache metadata, Executor workers)
        implements Handler<AlterReplicaLogDirsRequest, AlterReplicaLogDirsResponse> {
    @Override
    public CompletionStage<AlterReplicaLogDirsResponse> handle(Caller caller, AlterReplicaLogDirsRequest request) {
        return CompletableFuture.supplyAsync(() -> answer(targets(request)), workers);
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

    private AlterReplicaLogDirsResponse answer(Map<TopicPartition, String> targets) {
        return new AlterReplicaLogDirsResponse(
                0,
                Grouping.byTopic(
                        targets.entrySet(),
                        target -> target.getKey().topic(),
                        (topic, ofTopic) -> new AlterReplicaLogDirsResponse.Topic(
                                topic,
                                ofTopic.stream()
                                        .map(target -> new AlterReplicaLogDirsResponse.Partition(
                                                target.getKey().partition(), move(target.getKey(), target.getValue())))
                                        .toList())));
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
