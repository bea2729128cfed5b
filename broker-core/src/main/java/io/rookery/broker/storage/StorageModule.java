package io.rookery.broker.storage;

import io.rookery.broker.router.Router;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.log.LogManager;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.trim.RecordDeleter;
import io.rookery.runtime.Scheduler;
import java.util.function.Supplier;

/** Plugs the requests and settings of this package into a broker. */
public record StorageModule(
        LogManager logs,
        ReplicaManager replicas,
        MetadataCache metadata,
        Supplier<Coordination> coordination,
        Scheduler scheduler) {
    public void addTo(Router router, SettingsInForce settings) {
        var trims = new RecordDeleter(replicas.replicas(), metadata, scheduler);
        metadata.onChange((before, after) -> {
            if (!before.brokers().keySet().equals(after.brokers().keySet())) {
                trims.onBrokersChanged();
            }
        });
        router.add(Api.DELETE_RECORDS, DeleteRecordsRequest.class, new DeleteRecordsHandler(trims, metadata));
        router.add(
                Api.DESCRIBE_LOG_DIRS,
                DescribeLogDirsRequest.class,
                new DescribeLogDirsHandler(logs, replicas.replicas(), coordination, scheduler.diskWorkers()));
        router.add(
                Api.ALTER_REPLICA_LOG_DIRS,
                AlterReplicaLogDirsRequest.class,
                new AlterReplicaLogDirsHandler(logs.moves(), logs.strays(), metadata, scheduler.diskWorkers()));
        follow(settings.current());
        settings.onChange(this::follow);
    }

    private void follow(BrokerSettings settings) {
        replicas.resizeFetchers(settings.get(ReplicationSettings.FETCHERS));
        logs.moves().throttle(settings.get(ReplicationSettings.DIRECTORY_MOVE_RATE));
        replicas.throttle(
                settings.get(ReplicationSettings.LEADER_THROTTLED_RATE),
                settings.get(ReplicationSettings.FOLLOWER_THROTTLED_RATE));
    }
}
