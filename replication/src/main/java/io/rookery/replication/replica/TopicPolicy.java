package io.rookery.replication.replica;

import io.rookery.log.LogConfig;
import io.rookery.protocol.records.BatchRules;

/**
 * The settings of a topic, as its replicas need them.
 *
 * @param trimmable whether {@code cleanup.policy} allows records to be deleted by offset
 */
public record TopicPolicy(
        LogConfig log,
        BatchRules batches,
        int minInSyncReplicas,
        boolean trimmable,
        ThrottledReplicas throttledLeaders,
        ThrottledReplicas throttledFollowers) {}
