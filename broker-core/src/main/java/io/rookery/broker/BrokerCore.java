package io.rookery.broker;

import io.rookery.api.BrokerContext;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerCounters;
import io.rookery.api.plugin.CreationPolicy;
import io.rookery.api.trace.RangeObservers;
import io.rookery.backup.MetadataBackup;
import io.rookery.broker.control.ConfigRefresher;
import io.rookery.broker.control.ControlQueue;
import io.rookery.broker.control.ControlledShutdown;
import io.rookery.broker.control.InterBrokerConnections;
import io.rookery.broker.control.RegistrationCheck;
import io.rookery.broker.coordinator.ReplicaCoordinatorHost;
import io.rookery.broker.metadata.CachedClusterView;
import io.rookery.broker.metadata.MissingTopics;
import io.rookery.broker.topic.AutomaticCreation;
import io.rookery.broker.topic.CreationLimits;
import io.rookery.broker.topic.PolicedCreation;
import io.rookery.broker.topic.RegisteredTopics;
import io.rookery.broker.topic.SettingsRules;
import io.rookery.config.StoredBrokerSettings;
import io.rookery.controller.Controller;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.log.manager.LogManager;
import io.rookery.network.Transport;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.replication.ReplicaManager;
import io.rookery.runtime.Environment;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.SettingsInForce;
import java.util.Optional;

/** The parts that make a broker a replicated log, plugged into each other. The modules are built on them. */
record BrokerCore(
        BrokerContext context,
        LogManager logs,
        ReplicaManager replicas,
        Controller controller,
        ControlQueue queue,
        InterBrokerConnections connections,
        Transport transport,
        RegisteredTopics topics,
        TopicCreator creator,
        RegistrationCheck registrationCheck,
        MetadataBackup backup) {
    static BrokerCore of(
            SettingsInForce inForce,
            Platform platform,
            BrokerIdentity identity,
            ListenerSecurity security,
            LogManager logs,
            MetadataBackup backup,
            BrokerRegistration registration) {
        int id = identity.brokerId();
        Registry registry = platform.registry();
        Environment environment = platform.environment();
        var configs = new ComponentConfigs(inForce.current().withoutStored());
        var features = new FeatureState();
        var rules = new SettingsRules(inForce, features, logs.ignoresCase());
        var metadata = new MetadataCache();
        var queue = new ControlQueue(platform.scheduler().lane("control"), registration::epoch);
        var registrationCheck = new RegistrationCheck(registration, platform.clock(), platform.scheduler());
        var connections = new InterBrokerConnections(
                configs.interBroker(id, security), platform.transport(), metadata, registration::epoch);
        var replicas = new ReplicaManager(
                configs.replication(id), logs, new CachedClusterView(metadata), connections, environment);
        var controller = new Controller(
                configs.controller(id),
                registry,
                platform.scheduler(),
                platform.clock(),
                environment.random(),
                connections::connectAsController,
                rules);
        var creator =
                new TopicCreator(configs.controller(id), registry, platform.scheduler(), environment.random(), rules);
        var context = new BrokerContext(
                id,
                identity.clusterId(),
                inForce,
                environment,
                registry,
                metadata,
                features,
                new BrokerCounters(id, metadata, registry, platform.clock()),
                connections,
                new ReplicaCoordinatorHost(replicas.replicas(), creator, queue.lane(), environment),
                new RangeObservers());
        return new BrokerCore(
                context,
                logs,
                replicas,
                controller,
                queue,
                connections,
                platform.transport(),
                new RegisteredTopics(inForce, registry),
                creator,
                registrationCheck,
                backup);
    }

    MissingTopics missingTopics(CoordinatorTopic offsets, Optional<CreationPolicy> policy) {
        BrokerSettings settings = context.settings();
        var automatic =
                new AutomaticCreation(settings.get(ClusterSettings.AUTO_CREATE_TOPICS), creator, offsets::create);
        return new CreationLimits(
                automatic.enabled() && policy.isPresent()
                        ? new PolicedCreation(automatic, policy.get(), context)
                        : automatic,
                context.metadata(),
                settings,
                context.environment().clock());
    }

    ConfigRefresher configRefresher() {
        var stored = new StoredBrokerSettings(new ConfigStore(context.registry()), context.brokerId());
        return new ConfigRefresher(stored, context.settingsInForce(), queue, topics, replicas);
    }

    ControlledShutdown controlledShutdown() {
        BrokerSettings settings = context.settings();
        return new ControlledShutdown(
                context.brokerId(),
                replicas,
                connections,
                context.metadata(),
                context.scheduler(),
                settings.get(ClusterSettings.CONTROLLED_SHUTDOWN_MAX_RETRIES),
                settings.get(ClusterSettings.CONTROLLED_SHUTDOWN_RETRY_BACKOFF_MS));
    }
}
