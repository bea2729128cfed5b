package io.rookery.coordinator.route;

import io.rookery.api.metadata.FeatureState;
import io.rookery.broker.router.Router;
import io.rookery.broker.coordinator.ReplicaCoordinatorHost;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.settings.LimitSettings;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import java.util.concurrent.TimeUnit;

/** A broker's group coordinator, kept abreast of the broker's roles, the topics and the feature switch. */
public final class GroupModule implements AutoCloseable {
    private final GroupCoordinator coordinator;
    private final FeatureState features;

    public GroupModule(BrokerSettings settings, ReplicaCoordinatorHost host, FeatureState features) {
        this.features = features;
        coordinator = new GroupCoordinator(
                config(settings),
                host.logsOf(InternalTopics.OFFSETS, settings.get(GroupSettings.OFFSETS_COMMIT_TIMEOUT_MS)),
                features::areOn,
                host.environment());
        host.follow(InternalTopics.OFFSETS, coordinator.roles(), coordinator::topicsChanged);
        host.metadata().onTopicsDeleted(coordinator::topicsDeleted);
    }

    public GroupCoordinator coordinator() {
        return coordinator;
    }

    public void addRoutes(Router router) {
        new MembershipRoutes(coordinator, features::areOn).addTo(router);
    }

    @Override
    public void close() {
        coordinator.close();
    }

    private static GroupConfig config(BrokerSettings settings) {
        return new GroupConfig(
                GroupConfig.Offsets.builder()
                        .maxMetadataLength(settings.get(GroupSettings.OFFSET_METADATA_MAX_BYTES))
                        .retentionMillis(
                                TimeUnit.MINUTES.toMillis(settings.get(GroupSettings.OFFSETS_RETENTION_MINUTES)))
                        .retentionCheckMillis(settings.get(GroupSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS))
                        .loadChunkBytes(settings.get(GroupSettings.OFFSETS_LOAD_BUFFER_BYTES))
                        .compression(Compression.of(Codec.of(settings.get(GroupSettings.OFFSETS_COMPRESSION_CODEC))
                                .orElseThrow()))
                        .build(),
                GroupConfig.Classic.builder()
                        .minSessionMillis(settings.get(GroupSettings.MIN_SESSION_TIMEOUT_MS))
                        .maxSessionMillis(settings.get(GroupSettings.MAX_SESSION_TIMEOUT_MS))
                        .initialDelayMillis(settings.get(GroupSettings.INITIAL_REBALANCE_DELAY_MS))
                        .maxSize(settings.get(GroupSettings.MAX_SIZE))
                        .build(),
                GroupConfig.Consumer.builder()
                        .sessionMillis(settings.get(GroupSettings.CONSUMER_SESSION_TIMEOUT_MS))
                        .heartbeatMillis(settings.get(GroupSettings.CONSUMER_HEARTBEAT_INTERVAL_MS))
                        .maxSize(settings.get(GroupSettings.CONSUMER_MAX_SIZE))
                        .assignors(settings.get(GroupSettings.CONSUMER_ASSIGNORS))
                        .build(),
                settings.get(LimitSettings.MAX_GROUP_BYTES));
    }
}
