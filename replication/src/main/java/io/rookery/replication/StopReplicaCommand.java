package io.rookery.replication;

import io.rookery.protocol.TopicPartition;

/**
 * The controller's command to stop a replica.
 *
 * @param leaderEpoch a replica in a later epoch refuses the command, unless this is negative
 */
public record StopReplicaCommand(TopicPartition id, int leaderEpoch, boolean delete) {}
