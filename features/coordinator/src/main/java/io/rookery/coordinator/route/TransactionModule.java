package io.rookery.coordinator.route;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.OtherBrokers;
import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.CoordinatorType;
import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.api.write.ProducerIds;
import io.rookery.coordinator.marker.LocalMarkerWriter;
import io.rookery.coordinator.marker.MarkerChannelManager;
import io.rookery.coordinator.marker.PartitionMarkers;
import io.rookery.coordinator.transaction.TransactionConfig;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.coordinator.verification.CoordinatorChecks;
import io.rookery.protocol.ReplicationFactor;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.LimitSettings;
import io.rookery.settings.ProducerSettings;
import io.rookery.settings.TransactionSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A broker's two roles in transactions, plugged into each other: coordinator of some ids, and leader of partitions. */
public final class TransactionModule implements BrokerModule {
    private static final byte KEY_TYPE = 1;
    // A producer's own request time-out is usually 30 s, and it should hear from us before that.
    private static final int WRITE_TIMEOUT_MILLIS = 15_000;

    private final BrokerContext context;
    private final GroupModule groups;
    private final CoordinatorTopic topic;
    private final ProducerIds producerIds;
    private final PartitionMarkers markers;
    private final TransactionCoordinator coordinator;
    private final TransactionChecks checks;

    public TransactionModule(BrokerContext context, GroupModule groups) {
        this.context = context;
        this.groups = groups;
        int brokerId = context.brokerId();
        BrokerSettings settings = context.settings();
        String listener = settings.interBrokerListener();
        CoordinatorHost host = context.coordinatorHost();
        OtherBrokers others = context.otherBrokers();
        topic = new CoordinatorTopic(plan(settings), settings, context.metadata(), host);
        producerIds = new ProducerIds(brokerId, others);
        markers = new LocalMarkerWriter(host, groups.coordinator()::writeMarker);
        coordinator = new TransactionCoordinator(
                config(settings),
                host.logsOf(topic.name(), WRITE_TIMEOUT_MILLIS),
                new MarkerChannelManager(
                        new MarkerChannelManager.Destinations(
                                brokerId, listener, markers, address -> others.connect(address, "markers")),
                        context.metadata(),
                        new AwaitedBrokers(context.registry()),
                        context.scheduler()),
                producerIds::next,
                context.features()::areOn,
                context.environment());
        SnapshotTopics.follow(context.metadata(), coordinator::topicsChanged);
        host.follow(topic.name(), coordinator.roles());
        checks = new CoordinatorChecks(
                brokerId,
                listener,
                context.metadata(),
                address -> others.connect(address, "verifier"),
                request -> coordinator.addPartitions(Api.ADD_PARTITIONS_TO_TXN.maxVersion(), request));
    }

    /** What a partition asks before it takes a transaction's first write. */
    public TransactionChecks checks() {
        return checks;
    }

    @Override
    public List<Route> routes() {
        MetadataCache metadata = context.metadata();
        BooleanSupplier verifies = () -> context.settings().get(ProducerSettings.VERIFY_PARTITIONS);
        List<Route> routes = new ArrayList<>();
        routes.add(new InitProducerIdHandler(producerIds, coordinator).route());
        routes.add(new AddOffsetsToTxnHandler(coordinator, metadata, groups.topic()).route());
        routes.add(
                new TxnOffsetCommitHandler(groups.coordinator(), groups.topic(), metadata, checks, verifies).route());
        routes.addAll(new TransactionRoutes(coordinator, markers).all());
        routes.addAll(new TransactionDescriptionRoutes(coordinator).all());
        return routes;
    }

    @Override
    public List<CoordinatorType> coordinatorTypes() {
        return List.of(new CoordinatorType(KEY_TYPE, ResourceType.TRANSACTIONAL_ID, topic));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.gauge(
                "rookery_oldest_open_transaction_seconds",
                "The age of the oldest open transaction that is coordinated here; 0 if there is none.",
                coordinator.oldestOpenMillis() / 1000.0);
    }

    @Override
    public void close() {
        coordinator.close();
    }

    private static CoordinatorTopic.Plan plan(BrokerSettings settings) {
        return new CoordinatorTopic.Plan(
                InternalTopics.TRANSACTIONS,
                "Transactions",
                settings.get(TransactionSettings.LOG_PARTITIONS),
                TransactionSettings.LOG_REPLICATION_FACTOR,
                replicas -> topicConfigs(settings, replicas));
    }

    private static Map<String, String> topicConfigs(BrokerSettings settings, int replicas) {
        Map<String, String> configs = new HashMap<>(Map.of(
                "cleanup.policy", "compact",
                "compression.type", "uncompressed",
                "unclean.leader.election.enable", "false",
                "segment.bytes", String.valueOf(settings.get(TransactionSettings.LOG_SEGMENT_BYTES))));
        // With fewer replicas nothing is stored, so that the minimum rises with them as any topic's does.
        if (replicas >= ReplicationFactor.DEFAULT
                || settings.ifSet(TransactionSettings.LOG_MIN_ISR).isPresent()) {
            configs.put("min.insync.replicas", String.valueOf(settings.get(TransactionSettings.LOG_MIN_ISR)));
        }
        return configs;
    }

    private static TransactionConfig config(BrokerSettings settings) {
        return TransactionConfig.builder()
                .maxTimeoutMillis(settings.get(TransactionSettings.MAX_TIMEOUT_MS))
                .timeoutCheckMillis(settings.get(TransactionSettings.TIMEOUT_CHECK_INTERVAL_MS))
                .idExpiryMillis(settings.get(TransactionSettings.ID_EXPIRATION_MS))
                .idExpiryCheckMillis(settings.get(TransactionSettings.ID_EXPIRATION_CHECK_INTERVAL_MS))
                .loadChunkBytes(settings.get(TransactionSettings.LOG_LOAD_BUFFER_BYTES))
                .maxBytes(settings.get(LimitSettings.MAX_TRANSACTION_BYTES))
                .build();
    }
}
