package io.rookery.broker.group;

import io.rookery.broker.api.Features;
import io.rookery.broker.api.Router;
import io.rookery.broker.metadata.InternalTopics;
import io.rookery.broker.metadata.MetadataCache;
import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.GroupSettings;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.replication.replica.Term;
import io.rookery.runtime.Environment;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** A broker's group coordinator, kept abreast of the broker's roles, the topics and the feature switch. */
public final class GroupService implements AutoCloseable {
    private final MetadataCache metadata;

    private final GroupCoordinator coordinator;
    private final Features features;

    /** The control lane is the one on which replicas change their roles. */
    public GroupService(
            BrokerSettings settings,
            MetadataCache metadata,
            Replicas replicas,
            Executor controlLane,
            Features features,
            Environment environment) {
        this.metadata = metadata;
        this.features = features;

        int timeoutMillis = settings.get(GroupSettings.OFFSETS_COMMIT_TIMEOUT_MS);
        coordinator = new GroupCoordinator(
                config(settings),
                partition -> new ReplicaLog(
                        new TopicPartition(InternalTopics.OFFSETS, partition),
                        replicas,
                        environment.scheduler(),
                        timeoutMillis),
                features::areOn,
                environment);
        metadata.onChange((before, after) -> followTopics(new SnapshotTopics(before), new SnapshotTopics(after)));
        metadata.onTopicsDeleted(coordinator::topicsDeleted);
        replicas.onAdded(replica -> {
            if (replica.id().topic().equals(InternalTopics.OFFSETS)) {
                replica.watch(change -> {
                    if (change == ReplicaWatcher.Change.ROLE) {
                        controlLane.execute(() -> followRole(replica));
                    }
                });
            }
        });
    }

    public void addRoutes(Router router, OffsetsTopic offsetsTopic) {
        router.add(
                Api.FIND_COORDINATOR, FindCoordinatorRequest.class, new FindCoordinatorHandler(metadata, offsetsTopic));
        new GroupRoutes(coordinator, features::areOn).addTo(router);
    }

    @Override
    public void close() {
        coordinator.close();
    }

    private void followRole(Replica replica) {
        Term term = replica.term();
        if (replica.isLeader()) {
            coordinator.elected(replica.id().partition(), term.epoch());
        } else {
            // If the topic is created again, its epochs start afresh.
            coordinator.resigned(replica.id().partition(), replica.isRemoved() ? Term.NO_EPOCH : term.epoch());
        }
    }

    private void followTopics(SnapshotTopics before, SnapshotTopics after) {
        if (!after.hasSameTopicsAs(before)) {
            coordinator.topicsChanged(after);
        }
    }

    private static GroupConfig config(BrokerSettings settings) {
        return new GroupConfig(
                new GroupConfig.Offsets(
                        settings.get(GroupSettings.OFFSET_METADATA_MAX_BYTES),
                        TimeUnit.MINUTES.toMillis(settings.get(GroupSettings.OFFSETS_RETENTION_MINUTES)),
                        settings.get(GroupSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                        settings.get(GroupSettings.OFFSETS_LOAD_BUFFER_BYTES),
                        Compression.of(Codec.of(settings.get(GroupSettings.OFFSETS_COMPRESSION_CODEC))
                                .orElseThrow())),
                new GroupConfig.Classic(
                        settings.get(GroupSettings.MIN_SESSION_TIMEOUT_MS),
                        settings.get(GroupSettings.MAX_SESSION_TIMEOUT_MS),
                        settings.get(GroupSettings.INITIAL_REBALANCE_DELAY_MS),
                        settings.get(GroupSettings.MAX_SIZE)),
                new GroupConfig.Consumer(
                        settings.get(GroupSettings.CONSUMER_SESSION_TIMEOUT_MS),
                        settings.get(GroupSettings.CONSUMER_HEARTBEAT_INTERVAL_MS),
                        settings.get(GroupSettings.CONSUMER_MAX_SIZE),
                        settings.get(GroupSettings.CONSUMER_ASSIGNORS)));
    }
}
