package io.rookery.replication.replica;

import io.rookery.log.LogConfig;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.records.BatchRules;

/**
 * The settings of a topic, as its replicas need them.
 *
 * @param trimmable whether {@code cleanup.policy} allows records to be deleted by offset
 * @param convertsDown whether consumers that know only record formats 0 and 1 are served
 */
public record TopicPolicy(
        LogConfig log,
        BatchRules batches,
        MinimumIsr minInSyncReplicas,
        boolean trimmable,
        boolean convertsDown,
        ThrottledReplicas throttledLeaders,
        ThrottledReplicas throttledFollowers) {}
