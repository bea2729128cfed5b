package io.rookery.broker.access;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;

import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.protocol.message.UpdateMetadataResponse;
import java.util.List;

/** Guards the requests that brokers send each other. */
final class BrokerGuards {
    private BrokerGuards() {}

    static void addTo(Guards guards) {
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.LEADER_AND_ISR,
                LeaderAndIsrRequest.class,
                (request, error) -> new LeaderAndIsrResponse(error.code(), List.of(), List.of()));
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.STOP_REPLICA,
                StopReplicaRequest.class,
                (request, error) -> new StopReplicaResponse(error.code(), List.of()));
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.UPDATE_METADATA,
                UpdateMetadataRequest.class,
                (request, error) -> new UpdateMetadataResponse(error.code()));
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.CONTROLLED_SHUTDOWN,
                ControlledShutdownRequest.class,
                (request, error) -> new ControlledShutdownResponse(error.code(), List.of()));
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.ALTER_PARTITION,
                AlterPartitionRequest.class,
                (request, error) -> new AlterPartitionResponse(0, error.code(), List.of()));
        guards.requireOnCluster(
                CLUSTER_ACTION,
                Api.ALLOCATE_PRODUCER_IDS,
                AllocateProducerIdsRequest.class,
                (request, error) -> new AllocateProducerIdsResponse(0, error.code(), 0, 0));
    }
}
