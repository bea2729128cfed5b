package io.rookery.queues.leader;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.GroupSettingsInForce;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.write.TopicWriter;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;

/** What all share partitions of a broker use. */
public record ShareContext(
        BrokerContext broker,
        Replicas replicas,
        ReplicaReader reader,
        ProgressStore store,
        TopicWriter writer,
        GroupSettingsInForce groupSettings,
        ShareUsage usage) {
    public Clock clock() {
        return broker.environment().clock();
    }

    public Scheduler scheduler() {
        return broker.scheduler();
    }
}
