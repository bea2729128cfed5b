package io.rookery.queues;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Route;
import io.rookery.coordinator.route.GroupModule;
import io.rookery.queues.group.ShareGroupCoordinator;
import io.rookery.queues.group.ShareGroupRoutes;
import io.rookery.queues.offsets.ShareOffsetRoutes;
import io.rookery.queues.offsets.StoredSharePartitions;
import java.util.List;
import java.util.stream.Stream;

/** Share groups. Until one is used, this is its routes and an entry in the coordinator's table of types. */
public final class QueueModule implements BrokerModule {
    private final ShareGroupCoordinator coordinator;
    private final ShareOffsetRoutes offsets;

    public QueueModule(BrokerContext context, GroupModule groups, ProgressStore store) {
        coordinator = new ShareGroupCoordinator(groups.coordinator(), new StoredSharePartitions(context, store));
        offsets = new ShareOffsetRoutes(context, coordinator, store);
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(new ShareGroupRoutes(coordinator).all().stream(), offsets.all().stream())
                .toList();
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        coordinator.reportMetrics(sink);
    }
}
