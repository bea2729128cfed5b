package io.rookery.broker.control;

import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static java.util.Objects.requireNonNullElse;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Elections and reassignments, which only the controller answers. */
record LeaderRoutes(Controller controller, MetadataCache metadata) {
    private static final byte UNCLEAN = 1;

    List<Route> all() {
        return List.of(
                Route.of(Api.ELECT_LEADERS, ElectLeadersRequest.class)
                        .needsOnCluster(ALTER, LeaderRoutes::refuse)
                        .auditedBy(LeaderRoutes::elections)
                        .handledBy((caller, request) -> controller.electLeaders(
                                request, () -> metadata.snapshot().partitionIds())),
                Route.of(Api.ALTER_PARTITION_REASSIGNMENTS, AlterPartitionReassignmentsRequest.class)
                        .needsOnCluster(
                                ALTER,
                                (request, error) -> new AlterPartitionReassignmentsResponse(
                                        0, true, error.code(), error.message(), List.of()))
                        .auditedBy(LeaderRoutes::reassignments)
                        .handledBy((caller, request) -> controller.alterReassignments(request)),
                Route.of(Api.LIST_PARTITION_REASSIGNMENTS, ListPartitionReassignmentsRequest.class)
                        .needsOnCluster(
                                DESCRIBE,
                                (request, error) -> ListPartitionReassignmentsResponse.builder()
                                        .errorCode(error.code())
                                        .errorMessage(error.message())
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> controller.listReassignments(request)));
    }

    private static ElectLeadersResponse refuse(ElectLeadersRequest request, ApiError error) {
        return new ElectLeadersResponse(
                0,
                error.code(),
                AuthorizedItems.each(
                        requireNonNullElse(request.topicPartitions(), List.of()),
                        topic -> new ElectLeadersResponse.Topic(
                                topic.topic(),
                                AuthorizedItems.each(
                                        topic.partitions(),
                                        index -> new ElectLeadersResponse.Partition(
                                                index, error.code(), error.message())))));
    }

    private static Stream<AuditEntry> elections(ElectLeadersRequest request, ElectLeadersResponse response) {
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

    private static Stream<AuditEntry> reassignments(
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
}
