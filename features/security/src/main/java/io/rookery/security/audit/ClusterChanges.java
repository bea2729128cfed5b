package io.rookery.security.audit;

import io.rookery.api.route.AuditEntry;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.AlterConfigsResponse;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what was done to settings, placement and leadership. A setting's value may be a secret, so none is shown. */
final class ClusterChanges {
    private static final Map<Byte, String> OWNERS = Map.of((byte) 2, "topic", (byte) 4, "broker", (byte) 8, "loggers");
    private static final byte UNCLEAN = 1;

    private record Owner(byte type, String name) {
        /** A line for each key, since a long list would be cut short. */
        Stream<AuditEntry> changes(ErrorCode outcome, List<String> keys) {
            return (keys.isEmpty() ? List.of("") : keys)
                    .stream()
                            .map(key ->
                                    AuditEntry.of(outcome, OWNERS.getOrDefault(type, "resource"), name, "key", key));
        }
    }

    private ClusterChanges() {}

    static Stream<AuditEntry> replacedSettings(AlterConfigsRequest request, AlterConfigsResponse response) {
        var asked = AuditEntry.index(request.resources(), item -> new Owner(item.resourceType(), item.resourceName()));
        return response.responses().stream()
                .filter(result -> !request.validateOnly())
                .flatMap(result -> {
                    var owner = new Owner(result.resourceType(), result.resourceName());
                    var configs = asked.getOrDefault(owner, AlterConfigsRequest.Resource.DEFAULT)
                            .configs();
                    return owner.changes(
                            result.errorCode(),
                            configs.stream()
                                    .map(AlterConfigsRequest.Config::name)
                                    .toList());
                });
    }

    static Stream<AuditEntry> editedSettings(
            IncrementalAlterConfigsRequest request, IncrementalAlterConfigsResponse response) {
        var asked = AuditEntry.index(request.resources(), item -> new Owner(item.resourceType(), item.resourceName()));
        return response.responses().stream()
                .filter(result -> !request.validateOnly())
                .flatMap(result -> {
                    var owner = new Owner(result.resourceType(), result.resourceName());
                    var configs = asked.getOrDefault(owner, IncrementalAlterConfigsRequest.Resource.DEFAULT)
                            .configs();
                    return owner.changes(
                            result.errorCode(),
                            configs.stream()
                                    .map(IncrementalAlterConfigsRequest.Config::name)
                                    .toList());
                });
    }

    static Stream<AuditEntry> moves(
            AlterPartitionReassignmentsRequest request, AlterPartitionReassignmentsResponse response) {
        Map<String, ErrorCode> outcomes = new HashMap<>();
        response.responses()
                .forEach(topic -> topic.partitions()
                        .forEach(partition ->
                                outcomes.put(topic.name() + "-" + partition.partitionIndex(), partition.errorCode())));
        return request.topics().stream()
                .flatMap(topic -> topic.partitions().stream().map(partition -> {
                    String id = topic.name() + "-" + partition.partitionIndex();
                    Object target = partition.replicas() == null ? "cancel" : partition.replicas();
                    return AuditEntry.of(
                            outcomes.getOrDefault(id, response.errorCode()), "partition", id, "replicas", target);
                }));
    }

    static Stream<AuditEntry> diskMoves(AlterReplicaLogDirsResponse response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "partition",
                                topic.topicName() + "-" + partition.partitionIndex())));
    }

    static Stream<AuditEntry> elections(ElectLeadersRequest request, ElectLeadersResponse response) {
        String kind = request.electionType() == UNCLEAN ? "unclean" : "preferred";
        return response.replicaElectionResults().stream()
                .flatMap(topic -> topic.partitionResult().stream()
                        .filter(partition -> partition.errorCode() != ErrorCode.ELECTION_NOT_NEEDED)
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "partition",
                                topic.topic() + "-" + partition.partitionId(),
                                "election",
                                kind)));
    }
}
