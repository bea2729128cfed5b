package io.rookery.routing.delivery;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.write.ProducerIds;
import io.rookery.api.write.TopicWriter;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.routing.definition.StoredRoutes;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** What all of a broker's routes share. The lane owns their state. */
public record DeliveryContext(
        BrokerContext broker,
        Executor lane,
        ReplicaReader reader,
        ProgressStore store,
        TopicWriter writer,
        ProducerIds producerIds,
        RoutePeers peers,
        ReplicaClocks clocks,
        DuePace pace,
        RouteMemory memory,
        RouteCounts counts) {
    Clock clock() {
        return broker.environment().clock();
    }

    ClusterSnapshot cluster() {
        return broker.metadata().snapshot();
    }

    StoredRoutes storedRoutes() {
        return new StoredRoutes(new ConfigStore(broker.registry()));
    }

    Timer after(long delayMillis, Executor executor, Runnable task) {
        return broker.scheduler().after(delayMillis, () -> executor.execute(task));
    }
}
