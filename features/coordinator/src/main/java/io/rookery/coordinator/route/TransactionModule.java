package io.rookery.coordinator.route;

import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.broker.produce.DescribeProducersHandler;
import io.rookery.coordinator.marker.LocalMarkerWriter;
import io.rookery.coordinator.marker.MarkerChannelManager;
import io.rookery.coordinator.marker.PartitionMarkers;
import io.rookery.coordinator.verification.CoordinatorChecks;
import io.rookery.api.metadata.FeatureState;
import io.rookery.broker.router.Router;
import io.rookery.broker.control.InterBrokerConnections;
import io.rookery.broker.coordinator.ReplicaCoordinatorHost;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.broker.produce.TransactionVerifier;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.LimitSettings;
import io.rookery.settings.ProducerSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.TransactionSettings;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.coordinator.transaction.TransactionConfig;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.registry.Registry;
import io.rookery.registry.backup.AwaitedBrokers;
import java.util.function.BooleanSupplier;

/** A broker's two roles in transactions, plugged into each other: coordinator of some ids, and leader of partitions. */
public final class TransactionModule implements AutoCloseable {
    // A producer's own request time-out is usually 30 s, and it should hear from us before that.
    private static final int WRITE_TIMEOUT_MILLIS = 15_000;

    private final ReplicaCoordinatorHost host;
    private final GroupCoordinator groups;
    private final BooleanSupplier verifies;
    private final ProducerIds producerIds;
    private final PartitionMarkers markers;
    private final TransactionCoordinator coordinator;
    private final TransactionChecks checks;

    public TransactionModule(
            int brokerId,
            SettingsInForce inForce,
            ReplicaCoordinatorHost host,
            InterBrokerConnections peers,
            Registry registry,
            GroupCoordinator groups,
            FeatureState features) {
        this.host = host;
        this.groups = groups;
        BrokerSettings settings = inForce.current();
        String listener = settings.interBrokerListener();
        verifies = () -> inForce.current().get(ProducerSettings.VERIFY_PARTITIONS);
        producerIds = new ProducerIds(brokerId, peers);
        markers = new LocalMarkerWriter(host.replicas(), groups::writeMarker, host.environment());
        coordinator = new TransactionCoordinator(
                config(settings),
                host.logsOf(InternalTopics.TRANSACTIONS, WRITE_TIMEOUT_MILLIS),
                new MarkerChannelManager(
                        new MarkerChannelManager.Routes(brokerId, listener, markers, peers::connectForMarkers),
                        host.metadata(),
                        new AwaitedBrokers(registry),
                        host.environment().scheduler()),
                producerIds::next,
                features::areOn,
                host.environment());
        host.follow(InternalTopics.TRANSACTIONS, coordinator.roles(), coordinator::topicsChanged);
        checks = new CoordinatorChecks(
                brokerId,
                listener,
                host.metadata(),
                peers::connectToCoordinator,
                request -> coordinator.addPartitions(Api.ADD_PARTITIONS_TO_TXN.maxVersion(), request));
    }

    public TransactionVerifier gate() {
        return new TransactionVerifier(host.replicas(), checks, verifies);
    }

    public TransactionCoordinator coordinator() {
        return coordinator;
    }

    public void addRoutes(Router router, CoordinatorTopic offsets) {
        router.add(
                Api.INIT_PRODUCER_ID, InitProducerIdRequest.class, new InitProducerIdHandler(producerIds, coordinator));
        router.add(
                Api.ADD_PARTITIONS_TO_TXN,
                AddPartitionsToTxnRequest.class,
                (caller, request) -> coordinator.addPartitions(caller.version(), request));
        router.add(
                Api.ADD_OFFSETS_TO_TXN,
                AddOffsetsToTxnRequest.class,
                new AddOffsetsToTxnHandler(coordinator, host.metadata(), offsets));
        router.add(
                Api.TXN_OFFSET_COMMIT,
                TxnOffsetCommitRequest.class,
                new TxnOffsetCommitHandler(groups, host, checks, verifies));
        router.add(
                Api.END_TXN, EndTxnRequest.class, (caller, request) -> coordinator.endTxn(caller.version(), request));
        router.add(
                Api.DESCRIBE_TRANSACTIONS,
                DescribeTransactionsRequest.class,
                (caller, request) -> coordinator.describe(request));
        router.add(
                Api.LIST_TRANSACTIONS, ListTransactionsRequest.class, (caller, request) -> coordinator.list(request));
        router.add(Api.WRITE_TXN_MARKERS, WriteTxnMarkersRequest.class, (caller, request) -> markers.write(request));
        router.add(
                Api.DESCRIBE_PRODUCERS, DescribeProducersRequest.class, new DescribeProducersHandler(host.replicas()));
    }

    @Override
    public void close() {
        coordinator.close();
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
