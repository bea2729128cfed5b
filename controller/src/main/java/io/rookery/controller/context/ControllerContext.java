package io.rookery.controller.context;

import io.rookery.controller.delivery.BrokerRequestBatch;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.Election;
import io.rookery.controller.state.Partition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;

/**
 * What the parts of one term share. They change the cluster only within an event, and only after ZooKeeper has the
 * change; what they note in the announcement is sent when the event ends.
 */
public record ControllerContext(
        ControllerConfig config,
        int epoch,
        Registry registry,
        BatchWriter writer,
        ControllerEventQueue events,
        ClusterState cluster,
        BrokerRequestBatch news,
        ElectionCounter elections) {
    public Election election(Partition partition) {
        return cluster.election(partition, epoch);
    }
}
