package io.rookery.broker.storage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRules;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Route;
import io.rookery.broker.metadata.CachedClusterView;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.trim.RecordDeleter;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ReplicationSettings;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Deleting records, describing log directories and moving logs between them; and the throttles that the settings give. */
public final class StorageModule implements BrokerModule {
    private final BrokerContext context;
    private final LogManager logs;
    private final ReplicaManager replicas;
    private final Supplier<Coordination> coordination;
    private final RecordDeleter deleter;
    private final TopicRules topicRules;

    public StorageModule(
            BrokerContext context,
            LogManager logs,
            ReplicaManager replicas,
            Supplier<Coordination> coordination,
            TopicRules topicRules) {
        this.topicRules = topicRules;
        this.context = context;
        this.logs = logs;
        this.replicas = replicas;
        this.coordination = coordination;
        deleter =
                new RecordDeleter(replicas.replicas(), new CachedClusterView(context.metadata()), context.scheduler());
        context.metadata().onChange((before, after) -> {
            if (!before.brokers().keySet().equals(after.brokers().keySet())) {
                deleter.onBrokersChanged();
            }
        });
    }

    @Override
    public List<Route> routes() {
        MetadataCache metadata = context.metadata();
        Executor diskWorkers = context.scheduler().diskWorkers();
        return List.of(
                new DeleteRecordsHandler(deleter, metadata, topicRules).route(),
                new DescribeLogDirsHandler(logs, replicas.replicas(), coordination, diskWorkers).route(),
                new AlterReplicaLogDirsHandler(logs.moves(), logs.strays(), metadata, diskWorkers).route());
    }

    @Override
    public CompletionStage<?> start() {
        follow(context.settings());
        context.settingsInForce().onChange(this::follow);
        return completedFuture(null);
    }

    private void follow(BrokerSettings settings) {
        replicas.resizeFetchers(settings.get(ReplicationSettings.FETCHERS));
        logs.moves().throttle(settings.get(ReplicationSettings.DIRECTORY_MOVE_RATE));
        replicas.throttle(
                settings.get(ReplicationSettings.LEADER_THROTTLED_RATE),
                settings.get(ReplicationSettings.FOLLOWER_THROTTLED_RATE));
    }
}
