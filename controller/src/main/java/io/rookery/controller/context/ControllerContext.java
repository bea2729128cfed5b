package io.rookery.controller.context;

import io.rookery.controller.delivery.BrokerRequestBatch;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.Election;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;

/**
 * What the parts of one active controller share. They change the cluster only within an event, and only after ZooKeeper has the
 * change; what they note in the request batch is sent when the event ends.
 */
public record ControllerContext(
        ControllerConfig config,
        int epoch,
        Registry registry,
        BatchWriter writer,
        ControllerEventQueue events,
        ClusterState cluster,
        BrokerRequestBatch requestBatch,
        ElectionCounter elections) {
    public Election election(ControlledPartition partition) {
        return cluster.election(partition, epoch);
    }
}
