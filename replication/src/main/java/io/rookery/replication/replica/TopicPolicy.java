package io.rookery.replication.replica;

import io.rookery.log.LogConfig;
import io.rookery.protocol.records.BatchRules;

/** The settings of a topic, as its replicas need them. */
public record TopicPolicy(LogConfig log, BatchRules batches, int minInSyncReplicas) {}
