package io.rookery.queues;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.GroupSettingsInForce;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Route;
import io.rookery.api.write.TopicWriter;
import io.rookery.queues.leader.ShareContext;
import io.rookery.queues.leader.ShareSettingsRule;
import io.rookery.queues.leader.ShareUsage;
import io.rookery.queues.session.LocalShareGroups;
import io.rookery.queues.session.ShareFetchRoutes;
import io.rookery.queues.session.SharePartitionRoutes;
import io.rookery.replication.ReplicaManager;
import java.util.List;
import java.util.stream.Stream;

/** The half of share groups that runs on partitions' leaders. Until a group uses one, it is its routes and an empty map. */
public final class SharePartitionModule implements BrokerModule {
    private final ShareUsage usage;
    private final LocalShareGroups groups;

    public SharePartitionModule(
            BrokerContext context,
            ReplicaManager replicas,
            GroupSettingsInForce groupSettings,
            ProgressStore store,
            TopicWriter writer) {
        usage = new ShareUsage(context.settings());
        groups = new LocalShareGroups(
                new ShareContext(context, replicas.replicas(), replicas.reader(), store, writer, groupSettings, usage));
        groupSettings.addRule(new ShareSettingsRule());
    }

    /** For asking about the partitions that this broker leads, without a request. */
    public SharePartitionRoutes partitions() {
        return new SharePartitionRoutes(groups);
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(new ShareFetchRoutes(groups).all().stream(), partitions().all().stream())
                .toList();
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        usage.report(sink);
    }

    @Override
    public void close() {
        groups.close();
    }
}
