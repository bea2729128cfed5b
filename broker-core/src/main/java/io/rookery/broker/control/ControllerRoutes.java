package io.rookery.broker.control;

import io.rookery.broker.router.Router;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.controller.Controller;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;

/** The requests that only the controller answers. Any other broker refuses them. */
public record ControllerRoutes(Controller controller, MetadataCache metadata) {
    public void addTo(Router router) {
        router.add(Api.CREATE_TOPICS, CreateTopicsRequest.class, (caller, request) -> controller.createTopics(request));
        router.add(
                Api.DELETE_TOPICS,
                DeleteTopicsRequest.class,
                (caller, request) -> controller.deleteTopics(request, caller.version()));
        router.add(
                Api.ALTER_PARTITION,
                AlterPartitionRequest.class,
                (caller, request) -> controller.alterPartition(request, caller.version()));
        router.add(
                Api.ALLOCATE_PRODUCER_IDS,
                AllocateProducerIdsRequest.class,
                (caller, request) -> controller.allocateProducerIds(request));
        router.add(
                Api.CONTROLLED_SHUTDOWN,
                ControlledShutdownRequest.class,
                (caller, request) -> controller.controlledShutdown(request));

        router.add(
                Api.CREATE_PARTITIONS,
                CreatePartitionsRequest.class,
                (caller, request) -> controller.createPartitions(request));
        router.add(
                Api.ELECT_LEADERS,
                ElectLeadersRequest.class,
                (caller, request) -> controller.electLeaders(
                        request, () -> metadata.snapshot().partitionIds()));
        router.add(
                Api.ALTER_PARTITION_REASSIGNMENTS,
                AlterPartitionReassignmentsRequest.class,
                (caller, request) -> controller.alterReassignments(request));
        router.add(
                Api.LIST_PARTITION_REASSIGNMENTS,
                ListPartitionReassignmentsRequest.class,
                (caller, request) -> controller.listReassignments(request));
    }
}
