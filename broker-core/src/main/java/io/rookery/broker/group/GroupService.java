package io.rookery.broker.group;

import io.rookery.broker.api.FeatureState;
import io.rookery.broker.api.Router;
import io.rookery.broker.coordinator.CoordinatorHost;
import io.rookery.broker.metadata.InternalTopics;
import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.GroupSettings;
import io.rookery.broker.settings.LimitSettings;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import java.util.concurrent.TimeUnit;

/** A broker's group coordinator, kept abreast of the broker's roles, the topics and the feature switch. */
public final class GroupService implements AutoCloseable {
    private final GroupCoordinator coordinator;
    private final FeatureState features;

    public GroupService(BrokerSettings settings, CoordinatorHost host, FeatureState features) {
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
        new GroupRoutes(coordinator, features::areOn).addTo(router);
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
