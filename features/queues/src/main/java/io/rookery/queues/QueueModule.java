package io.rookery.queues;

import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.coordinator.route.GroupModule;
import io.rookery.queues.group.ShareGroupCoordinator;
import io.rookery.queues.group.ShareGroupRoutes;
import io.rookery.queues.group.SharePartitionStates;
import java.util.List;

/** Share groups. Until one is used, this is its routes and an entry in the coordinator's table of types. */
public final class QueueModule implements BrokerModule {
    private final ShareGroupCoordinator coordinator;

    public QueueModule(GroupModule groups) {
        coordinator = new ShareGroupCoordinator(groups.coordinator(), SharePartitionStates.NONE);
    }

    @Override
    public List<Route> routes() {
        return new ShareGroupRoutes(coordinator).all();
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        coordinator.reportMetrics(sink);
    }
}
