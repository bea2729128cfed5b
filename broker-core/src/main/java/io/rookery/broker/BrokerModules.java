package io.rookery.broker;

import io.rookery.security.SecurityModule;
import io.rookery.api.metadata.FeatureState;
import io.rookery.broker.router.Router;
import io.rookery.backup.MetadataBackup;
import io.rookery.broker.config.ConfigModule;
import io.rookery.broker.config.ConfigRefresher;
import io.rookery.broker.config.ListenerCheck;
import io.rookery.broker.config.StoredBrokerSettings;
import io.rookery.broker.config.StoredFormMigration;
import io.rookery.broker.consume.FetchHandler;
import io.rookery.broker.consume.ListOffsetsHandler;
import io.rookery.broker.consume.OffsetForLeaderEpochHandler;
import io.rookery.broker.consume.OldFetches;
import io.rookery.broker.control.ControlQueue;
import io.rookery.broker.control.ControlledShutdown;
import io.rookery.broker.control.ControllerRoutes;
import io.rookery.broker.control.InterBrokerConnections;
import io.rookery.broker.control.LeaderAndIsrHandler;
import io.rookery.broker.control.StopReplicaHandler;
import io.rookery.broker.control.StrayLogReconciler;
import io.rookery.broker.control.UpdateMetadataHandler;
import io.rookery.broker.coordinator.ReplicaCoordinatorHost;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.broker.coordinator.FindCoordinatorHandler;
import io.rookery.broker.control.RegistrationCheck;
import io.rookery.coordinator.route.GroupModule;
import io.rookery.broker.metadata.DescribeClusterHandler;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.broker.metadata.MetadataHandler;
import io.rookery.api.metrics.BrokerCounters;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.broker.produce.ProduceContext;
import io.rookery.broker.produce.ProducePipeline;
import io.rookery.broker.produce.SequenceGaps;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.security.login.LoginRoutes;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.console.http.HttpAuthenticator;
import io.rookery.console.http.HttpRoutes;
import io.rookery.broker.storage.StorageModule;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.broker.topic.AutomaticCreation;
import io.rookery.broker.topic.CreationLimits;
import io.rookery.broker.topic.RegisteredTopics;
import io.rookery.broker.topic.SettingsRules;
import io.rookery.coordinator.route.TransactionModule;
import io.rookery.controller.Controller;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.log.LogManager;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeClusterRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.configs.NoticePurger;
import io.rookery.replication.ReplicaManager;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/** The parts of a running broker, plugged into each other, and the APIs that they serve. */
final class BrokerModules {
    private final BrokerSettings settings;
    private final SettingsInForce inForce;
    private final BrokerEnvironment world;
    private final BrokerIdentity identity;
    private final ListenerSecurity security;
    private final MetadataBackup backup;
    private final MetadataCache metadata = new MetadataCache();
    private final FeatureState features = new FeatureState();
    private final ControlQueue queue;
    private final RegistrationCheck registrationCheck;
    private final InterBrokerConnections peers;
    private final RegisteredTopics topics;
    private final ReplicaManager replicas;
    private final Controller controller;
    private final TopicCreator creator;
    private final GroupModule groups;
    private final TransactionModule transactions;
    private final SecurityModule access;
    private final Router router;
    private final BrokerCounters meters;
    private final BrokerMetrics vitals;

    BrokerModules(
            BrokerSettings settings,
            SettingsInForce inForce,
            BrokerEnvironment world,
            BrokerIdentity identity,
            ListenerSecurity security,
            ListenerCheck listenerCheck,
            LogManager logs,
            MetadataBackup backup,
            BrokerRegistration registration) {
        LongSupplier brokerEpoch = registration::epoch;
        this.settings = settings;
        this.inForce = inForce;
        this.world = world;
        this.identity = identity;
        this.security = security;
        this.backup = backup;
        int id = identity.brokerId();
        var configs = new ComponentConfigs(settings);
        var rules = new SettingsRules(inForce, logs.ignoresCase());
        RandomGenerator random = world.environment().random();
        queue = new ControlQueue(world.scheduler().lane("control"), brokerEpoch);
        registrationCheck = new RegistrationCheck(registration, world.clock(), world.scheduler());
        peers = new InterBrokerConnections(configs.peers(id, security), world.transport(), metadata, brokerEpoch);
        topics = new RegisteredTopics(inForce, world.registry());
        replicas = new ReplicaManager(configs.replication(id), logs, metadata, peers, world.environment());
        controller = new Controller(
                configs.controller(id),
                world.registry(),
                world.scheduler(),
                world.clock(),
                random,
                peers::connectAsController,
                rules);
        creator = new TopicCreator(configs.controller(id), world.registry(), world.scheduler(), random, rules);
        var host = new ReplicaCoordinatorHost(metadata, replicas.replicas(), queue.lane(), world.environment());
        groups = new GroupModule(settings, host, features);
        transactions =
                new TransactionModule(id, inForce, host, peers, world.registry(), groups.coordinator(), features);
        meters = new BrokerCounters(id, metadata, world.registry(), world.clock());
        vitals = new BrokerMetrics(
                identity.clusterId(),
                id,
                meters,
                metadata,
                replicas.replicas(),
                controller,
                transactions.coordinator(),
                logs,
                world.registry(),
                backup.verifier()::trouble);
        var produce = new ProduceContext(
                replicas.replicas(),
                transactions.gate(),
                new SequenceGaps(world.clock()),
                registrationCheck,
                metadata,
                meters.traffic(),
                world.scheduler());
        access = new SecurityModule(settings, world.registry(), metadata, world.environment());
        router = access.newRouter(features, () -> new ProducePipeline(produce));
        routeClients();
        new ConfigModule(id, world.registry(), inForce, metadata, world.logLevels(), listenerCheck, random)
                .addTo(router, world.scheduler());
        new StorageModule(logs, replicas, metadata, vitals::coordination, world.scheduler())
                .addTo(router, inForce);
        routeCommands(logs);
        new LoginRoutes(world.registry(), world.scheduler().workers()).addTo(router);
        new ControllerRoutes(controller, metadata).addTo(router);
    }

    private void routeClients() {
        var offsetsTopic = CoordinatorTopic.offsets(settings, metadata, creator);
        var creation = new CreationLimits(
                new AutomaticCreation(settings.get(ClusterSettings.AUTO_CREATE_TOPICS), creator, offsetsTopic::create),
                metadata,
                settings,
                world.clock());
        router.add(Api.METADATA, MetadataRequest.class, new MetadataHandler(identity.clusterId(), metadata, creation));
        router.add(
                Api.DESCRIBE_CLUSTER,
                DescribeClusterRequest.class,
                new DescribeClusterHandler(identity.clusterId(), metadata));
        router.add(
                Api.FIND_COORDINATOR,
                FindCoordinatorRequest.class,
                new FindCoordinatorHandler(
                        metadata, offsetsTopic, CoordinatorTopic.transactions(settings, metadata, creator)));
        groups.addRoutes(router);
        transactions.addRoutes(router, offsetsTopic);
        router.add(
                Api.FETCH,
                FetchRequest.class,
                new FetchHandler(
                        replicas.fetches(),
                        new OldFetches(replicas.replicas(), world.scheduler().clientReaders()),
                        metadata,
                        meters.traffic()));
        router.add(
                Api.LIST_OFFSETS,
                ListOffsetsRequest.class,
                new ListOffsetsHandler(replicas.replicas(), world.scheduler().clientReaders()));
        router.add(
                Api.OFFSET_FOR_LEADER_EPOCH,
                OffsetForLeaderEpochRequest.class,
                new OffsetForLeaderEpochHandler(replicas.replicas()));
    }

    private void routeCommands(LogManager logs) {
        var strays = new StrayLogReconciler(identity.brokerId(), queue, metadata, logs, replicas, world.registry());
        router.add(
                Api.LEADER_AND_ISR,
                LeaderAndIsrRequest.class,
                registrationCheck.observing(new LeaderAndIsrHandler(
                        queue, replicas, topics, strays, backup::include, metadata, settings.interBrokerListener())));
        router.add(
                Api.UPDATE_METADATA, UpdateMetadataRequest.class, new UpdateMetadataHandler(queue, metadata, strays));
        router.add(
                Api.STOP_REPLICA,
                StopReplicaRequest.class,
                new StopReplicaHandler(queue, replicas, logs, topics, strays));
    }

    /** Sets the watches that must stand before the first request is served. */
    CompletionStage<?> watchSettings() {
        new NoticePurger(world.registry(), world.clock()).start(world.scheduler());
        new StoredFormMigration(world.registry()).start();
        var stored = new StoredBrokerSettings(new ConfigStore(world.registry()), identity.brokerId());
        return new ConfigRefresher(stored, inForce, queue, topics, replicas)
                .start()
                .thenCompose(watching -> new ClusterStore(world.registry()).watchFeatureSwitch(features::follow))
                .thenCompose(watching -> access.start());
    }

    Session newSession() {
        return meters.requests().watch(access.meter(router.newSession()));
    }

    ServerSecurity securityOf(String listener) {
        return security.toAccept(listener, access.audit());
    }

    BrokerMetrics vitals() {
        return vitals;
    }

    Optional<HttpAuthenticator> doorkeeper(String listener) {
        return security.toBorrow(listener)
                .map(logins ->
                        new HttpAuthenticator(logins, access::mayLookOverHttp, access.audit(), world.scheduler()));
    }

    void showOn(HttpRoutes site) {
        var asker = new BrokerQueries(
                world.transport(),
                security.toDial(settings.interBrokerListener()),
                metadata,
                settings.interBrokerListener(),
                world.scheduler().lane("status"));
        site.started(vitals, asker, topics, world.environment());
    }

    MetadataCache metadata() {
        return metadata;
    }

    InterBrokerConnections peers() {
        return peers;
    }

    ControlQueue queue() {
        return queue;
    }

    ReplicaManager replicas() {
        return replicas;
    }

    Controller controller() {
        return controller;
    }

    ControlledShutdown handover() {
        return new ControlledShutdown(
                identity.brokerId(),
                replicas(),
                peers,
                metadata,
                world.scheduler(),
                settings.get(ClusterSettings.CONTROLLED_SHUTDOWN_MAX_RETRIES),
                settings.get(ClusterSettings.CONTROLLED_SHUTDOWN_RETRY_BACKOFF_MS));
    }

    /** Once the stage completes, nothing writes to a log any more. */
    CompletionStage<Void> close() {
        return queue.close(() -> {
            transactions.close();
            groups.close();
            replicas.close();
        });
    }
}
