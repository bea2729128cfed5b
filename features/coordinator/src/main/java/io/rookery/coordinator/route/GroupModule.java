package io.rookery.coordinator.route;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.GroupSettingsInForce;
import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.CoordinatorType;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.route.Route;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.settings.LimitSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Consumer groups and their offsets: the group coordinator, which is told of changes of leadership and of topics. */
public final class GroupModule implements BrokerModule {
    private static final byte KEY_TYPE = 0;

    private final GroupCoordinator coordinator;
    private final CoordinatorTopic topic;
    private final OffsetTopicIds topicIds;
    private final FeatureState features;

    public GroupModule(BrokerContext context, GroupSettingsInForce groupSettings) {
        features = context.features();
        BrokerSettings settings = context.settings();
        CoordinatorHost host = context.coordinatorHost();
        topic = new CoordinatorTopic(plan(settings), settings, context.metadata(), host);
        coordinator = new GroupCoordinator(
                config(settings),
                groupSettings::of,
                host.logsOf(topic.name(), settings.get(GroupSettings.OFFSETS_COMMIT_TIMEOUT_MS)),
                context.features()::areOn,
                context.environment());
        coordinator.observeWith(context.observers()::ofBroker);
        SnapshotTopics.follow(context.metadata(), coordinator::topicsChanged);
        topicIds = new OffsetTopicIds(context.metadata());
        host.follow(topic.name(), coordinator.roles());
        context.metadata().onTopicsDeleted(coordinator::topicsDeleted);
    }

    public CoordinatorTopic topic() {
        return topic;
    }

    @Override
    public List<Route> routes() {
        return Stream.of(
                        new MembershipRoutes(coordinator).all(),
                        new OffsetRoutes(coordinator, topicIds).all(),
                        new GroupAdminRoutes(coordinator, features).all())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<CoordinatorType> coordinatorTypes() {
        return List.of(new CoordinatorType(KEY_TYPE, ResourceType.GROUP, topic));
    }

    @Override
    public void close() {
        coordinator.close();
    }

    public GroupCoordinator coordinator() {
        return coordinator;
    }

    private static CoordinatorTopic.Plan plan(BrokerSettings settings) {
        return new CoordinatorTopic.Plan(
                InternalTopics.OFFSETS,
                "Groups",
                settings.get(GroupSettings.OFFSETS_PARTITIONS),
                GroupSettings.OFFSETS_REPLICATION_FACTOR,
                replicas -> Map.of(
                        "cleanup.policy", "compact",
                        "compression.type", "producer",
                        "segment.bytes", String.valueOf(settings.get(GroupSettings.OFFSETS_SEGMENT_BYTES))));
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
                new GroupConfig.Consumer(
                        settings.get(GroupSettings.CONSUMER_MAX_SIZE), settings.get(GroupSettings.CONSUMER_ASSIGNORS)),
                settings.get(LimitSettings.MAX_GROUP_BYTES));
    }
}
