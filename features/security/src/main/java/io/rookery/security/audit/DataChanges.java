package io.rookery.security.audit;

import static java.util.Objects.requireNonNull;

import io.rookery.api.route.AuditEntry;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteGroupsResponse;
import io.rookery.protocol.message.DeleteRecordsResponse;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what was done to topics, records, groups and offsets. */
final class DataChanges {
    private DataChanges() {}

    static Stream<AuditEntry> createdTopics(CreateTopicsRequest request, CreateTopicsResponse response) {
        return request.validateOnly()
                ? Stream.empty()
                : response.topics().stream().map(topic -> AuditEntry.of(topic.errorCode(), "topic", topic.name()));
    }

    static Stream<AuditEntry> deletedTopics(DeleteTopicsResponse response) {
        return response.responses().stream()
                .map(topic -> topic.name() == null
                        ? AuditEntry.of(topic.errorCode(), "topic-id", topic.topicId())
                        : AuditEntry.of(topic.errorCode(), "topic", topic.name()));
    }

    static Stream<AuditEntry> grownTopics(CreatePartitionsRequest request, CreatePartitionsResponse response) {
        var outcomes = AuditEntry.index(response.results(), CreatePartitionsResponse.Topic::name);
        return request.topics().stream()
                .filter(topic -> !request.validateOnly() && outcomes.containsKey(topic.name()))
                .map(topic -> AuditEntry.of(
                        requireNonNull(outcomes.get(topic.name())).errorCode(),
                        "topic",
                        topic.name(),
                        "partitions",
                        topic.count()));
    }

    static Stream<AuditEntry> deletedRecords(DeleteRecordsResponse response) {
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "partition",
                                topic.name() + "-" + partition.partitionIndex(),
                                "start",
                                partition.lowWatermark())));
    }

    /** The answer has an item for each that the request names, in the same order. */
    static Stream<AuditEntry> strayLogs(AlterReplicaLogDirsRequest request, AlterReplicaLogDirsResponse response) {
        return IntStream.range(0, response.strayLogs().size()).mapToObj(index -> {
            var wish = request.strayLogs().get(index);
            ErrorCode outcome = response.strayLogs().get(index).errorCode();
            return wish.delete()
                    ? AuditEntry.of(outcome, "delete-stray", wish.path())
                    : AuditEntry.of(outcome, "restore-stray", wish.path(), "topic", wish.restoreTopic());
        });
    }

    static Stream<AuditEntry> deletedGroups(DeleteGroupsResponse response) {
        return response.results().stream().map(group -> AuditEntry.of(group.errorCode(), "group", group.groupId()));
    }

    static Stream<AuditEntry> deletedOffsets(OffsetDeleteRequest request, OffsetDeleteResponse response) {
        if (response.errorCode() != ErrorCode.NONE) {
            return Stream.of(AuditEntry.of(response.errorCode(), "group", request.groupId()));
        }
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "group",
                                request.groupId(),
                                "partition",
                                topic.name() + "-" + partition.partitionIndex())));
    }
}
