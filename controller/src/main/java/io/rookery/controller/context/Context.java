package io.rookery.controller.context;

import io.rookery.controller.delivery.Announcement;
import io.rookery.controller.state.Cluster;
import io.rookery.controller.state.Election;
import io.rookery.controller.state.Partition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;

/**
 * What the parts of one term share. They change the cluster only within an event, and only after ZooKeeper has the
 * change; what they note in the announcement is sent when the event ends.
 */
public record Context(
        ControllerConfig config,
        int epoch,
        Registry registry,
        BatchWriter writer,
        EventQueue events,
        Cluster cluster,
        Announcement news,
        ElectionTally elections) {
    public Election election(Partition partition) {
        return cluster.election(partition, epoch);
    }
}
