package io.rookery.broker.consume;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.route.Route;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.replica.Replicas;
import java.util.List;
import java.util.concurrent.Executor;

/** Serves Fetch, ListOffsets and OffsetForLeaderEpoch, for consumers and followers. */
public record FetchModule(BrokerContext context, ReplicaManager manager) implements BrokerModule {
    @Override
    public List<Route> routes() {
        Replicas replicas = manager.replicas();
        Executor readers = context.scheduler().clientReaders();
        return List.of(
                new FetchHandler(
                                manager.fetches(),
                                new OldFetches(replicas, readers),
                                context.metadata(),
                                context.counters().traffic(),
                                context.observers())
                        .route(),
                new ListOffsetsHandler(replicas, context.scheduler()).route(),
                new OffsetForLeaderEpochHandler(replicas).route());
    }
}
