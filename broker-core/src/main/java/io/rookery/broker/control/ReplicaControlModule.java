package io.rookery.broker.control;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Route;
import io.rookery.backup.MetadataBackup;
import io.rookery.log.manager.LogManager;
import io.rookery.replication.ReplicaManager;
import java.util.List;

/**
 * Serves the controller's commands to this broker: LeaderAndIsr, UpdateMetadata and StopReplica.
 *
 * @param backup hears of each topic before the broker creates a log of it
 */
public record ReplicaControlModule(
        BrokerContext context,
        ControlQueue queue,
        ReplicaManager replicas,
        LogManager logs,
        StoredTopics topics,
        MetadataBackup backup,
        RegistrationCheck registrationCheck)
        implements BrokerModule {
    @Override
    public List<Route> routes() {
        MetadataCache metadata = context.metadata();
        String listener = context.settings().interBrokerListener();
        var strays = new StrayLogReconciler(
                context.brokerId(), queue, metadata, logs, replicas, context.registry(), new LeaderComparison(context));
        return List.of(
                new LeaderAndIsrHandler(queue, replicas, topics, strays, backup::include, metadata, listener)
                        .route(registrationCheck),
                new UpdateMetadataHandler(queue, metadata, strays).route(),
                new StopReplicaHandler(queue, replicas, logs, topics, strays).route());
    }

    @Override
    public void onRegistered() {
        queue.onRegistered();
    }

    @Override
    public void close() {
        replicas.close();
    }
}
