package io.rookery.broker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerModule;
import io.rookery.backup.LocalCopies;
import io.rookery.backup.MetadataBackup;
import io.rookery.broker.takeover.StartObstacles;
import io.rookery.broker.topic.RegisteredTopics;
import io.rookery.config.StoredBrokerSettings;
import io.rookery.console.ConsoleModule;
import io.rookery.healing.failure.FailureDetectionModule;
import io.rookery.log.manager.LogManager;
import io.rookery.log.manager.StorageListener;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.plugins.PluginCheck;
import io.rookery.plugins.PluginLogins;
import io.rookery.plugins.PluginModule;
import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.registry.cluster.LogDirectoryNotices;
import io.rookery.registry.cluster.LogDurability;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.ProcessLimits;
import io.rookery.runtime.StartupException;
import io.rookery.runtime.Timer;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.SettingsInForce;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The order in which a broker's parts start and stop. Nothing here waits, so it also runs in a simulation. */
public final class Broker {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

    private static final long SILENCE_MILLIS = 10_000;

    private final BrokerSettings settings;
    private final Platform platform;
    private final BrokerIdentity identity;
    private final BoundListeners ports;

    private final LogManager logs;
    private final MetadataBackup backup;
    private final BrokerRegistration registration;
    private final DynamicListeners listeners;
    private final BrokerCore core;
    private final BrokerModules modules;
    private final CompletableFuture<String> halted = new CompletableFuture<>();

    private Broker(
            BrokerSettings settings,
            SettingsInForce inForce,
            Platform platform,
            BrokerIdentity identity,
            BoundListeners ports,
            ListenerSecurity security,
            PluginHost plugins,
            LogManager logs,
            MetadataBackup backup) {
        this.backup = backup;
        this.settings = settings;
        this.platform = platform;
        this.identity = identity;
        this.ports = ports;

        this.logs = logs;

        this.registration = new BrokerRegistration(
                platform.registry(),
                platform.scheduler(),
                platform.clock(),
                self(),
                FailureDetectionModule.leasing(
                        id(), settings, platform.environment().random()));
        this.listeners = new DynamicListeners(inForce, ports, security, registration, platform.scheduler());
        this.core = BrokerCore.of(inForce, platform, identity, security, logs, backup, registration);
        this.modules = new BrokerModules(
                core, security, listeners, new PluginModule(core.context(), plugins, ports::advertised), platform);
        registration.onLoss(() -> core.queue().run(core.replicas()::stepDown));
        inForce.onChange(changed -> logs.configure(new ComponentConfigs(changed).storage()));
        backup.untilAllHaveMerged().ifPresent(logs::pauseCleanup);
        backup.verifier().onRejected(this::pauseUntilAccepted);
        backup.verifier().restored().thenAccept(halted::complete);
        limitConnections(inForce.current());
        inForce.onChange(this::limitConnections);
    }

    private BrokerInfo self() {
        // Classes that are not in a jar have no version.
        String version = Objects.requireNonNullElse(Broker.class.getPackage().getImplementationVersion(), "unknown");
        Path directory = settings.logDirectories().get(0).toAbsolutePath().normalize();
        var durability =
                new LogDurability(settings.minimumIsr(), logs.intactSince().orElse(LogDurability.NOW));
        return new BrokerInfo(
                id(),
                endpoints(),
                settings.get(ClusterSettings.RACK),
                Optional.of(new RookeryInfo(version, directory.toString(), durability)));
    }

    /** The stage completes once the controller has told this broker of the cluster. */
    public static CompletionStage<Broker> start(BrokerSettings settings, Platform platform) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            PluginCheck.require(settings);
                            return settings.locateLogs(platform.disk());
                        },
                        platform.scheduler().diskWorkers())
                .thenComposeAsync(
                        located -> new DefaultDirectoryCheck(located, platform.disk(), platform.registry())
                                .run()
                                .thenCompose(checked -> lockAndStart(located, platform)),
                        platform.scheduler().diskWorkers());
    }

    private static CompletionStage<Broker> lockAndStart(BrokerSettings settings, Platform platform) {
        return CompletableFuture.supplyAsync(
                        () -> LogDirectories.lock(
                                platform.disk(),
                                settings.logDirectories(),
                                platform.scheduler().diskWorkers()),
                        platform.scheduler().diskWorkers())
                .thenCompose(Function.identity())
                .thenCompose(directories -> {
                    var backup = new MetadataBackup(
                            new LocalCopies(platform.disk(), settings.logDirectories()),
                            platform.registry(),
                            settings.zooKeeperConnect(),
                            platform.environment());
                    return backup.untilRestored(completedFuture(directories)
                            .thenCompose(locked -> bindAndLoad(settings, platform, locked, backup))
                            .whenComplete((broker, failure) -> {
                                if (failure != null) {
                                    directories.close();
                                }
                            })
                            .thenCompose(Broker::joinCluster));
                });
    }

    private static CompletionStage<Broker> bindAndLoad(
            BrokerSettings settings, Platform platform, LogDirectories directories, MetadataBackup backup) {
        // The listeners are bound first, so that a port in use is found before anything is written.
        return backup.verifyZooKeeper()
                .thenCompose(
                        verified -> new StartObstacles(settings, directories, platform.registry()).storedSettings())
                .thenApplyAsync(
                        stored -> new BoundListeners(settings.with(stored), platform),
                        platform.scheduler().diskWorkers())
                .thenCompose(ports -> load(settings, platform, directories, backup, ports));
    }

    private static CompletionStage<Broker> load(
            BrokerSettings settings,
            Platform platform,
            LogDirectories directories,
            MetadataBackup backup,
            BoundListeners ports) {
        var broker = new CompletableFuture<Broker>();
        StorageListener listener = new StorageEvents(broker);
        return BrokerIdentity.establish(settings, directories, platform)
                .thenCompose(identity -> backup.mergeIfRestored(identity.brokerId(), directories.partitions())
                        .thenApply(merged -> identity))
                .thenCompose(identity -> new StoredBrokerSettings(
                                new ConfigStore(platform.registry()), identity.brokerId())
                        .load(settings)
                        .thenCompose(inForce -> {
                            var plugins = new PluginHost(inForce, platform.environment());
                            return ListenerSecurity.load(
                                            inForce,
                                            platform.disk(),
                                            platform.transport(),
                                            platform.registry(),
                                            platform.environment(),
                                            new PluginLogins(plugins))
                                    .thenCompose(security -> loadLogs(inForce, platform, directories, listener)
                                            .thenCompose(logs -> {
                                                broker.complete(new Broker(
                                                        settings, inForce, platform, identity, ports, security, plugins,
                                                        logs, backup));
                                                return broker;
                                            }))
                                    .whenComplete((made, failure) -> {
                                        if (failure != null) {
                                            plugins.close();
                                        }
                                    });
                        }));
    }

    private static CompletionStage<LogManager> loadLogs(
            SettingsInForce inForce, Platform platform, LogDirectories directories, StorageListener listener) {
        Consumer<BrokerSettings> resize =
                settings -> platform.scheduler().resizeDiskPools(new ComponentConfigs(settings).workerThreads());
        resize.accept(inForce.current());
        inForce.onChange(resize);
        return new RegisteredTopics(inForce, platform.registry())
                .policies(directories.topics())
                .thenCompose(policies -> LogManager.load(
                        directories,
                        new ComponentConfigs(inForce.current()).storage(),
                        topic -> requireNonNull(policies.get(topic)).log(),
                        platform.clock(),
                        platform.scheduler(),
                        listener));
    }

    private CompletionStage<Broker> joinCluster() {
        var known = new CompletableFuture<Void>();
        core.context().metadata().onChange((before, after) -> {
            if (after.brokers().containsKey(id())) {
                known.complete(null);
            }
        });
        return modules.start()
                .thenCompose(watching -> {
                    backup.startCopying(id(), core.context().metadata());
                    return listeners.start(modules);
                })
                .thenCompose(listening -> registration.register())
                .thenCompose(registered -> {
                    logs.noteIntactSince(registration.intactSince());
                    modules.onRegistered();
                    halted.thenAccept(reason -> known.completeExceptionally(new StartupException(reason)));
                    Timer warning = platform.scheduler()
                            .after(
                                    SILENCE_MILLIS,
                                    () -> LOG.warn(
                                            "The controller has not reached broker {} yet. Check that the other brokers can connect to {}, or correct advertised.listeners.",
                                            id(),
                                            endpoints()));
                    return known.whenComplete((heard, failure) -> warning.cancel());
                })
                .thenApply(serving -> {
                    LOG.info("Broker {} of cluster {} serves at {}", id(), identity.clusterId(), endpoints());
                    return this;
                })
                .exceptionallyCompose(
                        failure -> stop(false).thenCompose(stopped -> CompletableFuture.failedStage(failure)));
    }

    public int id() {
        return identity.brokerId();
    }

    List<Endpoint> endpoints() {
        return ports.advertised();
    }

    /** Through the inter-broker listener, and logged in as this broker. */
    RequestChannel connectToSelf(String clientId, int timeoutMillis) {
        String listener = settings.interBrokerListener();
        Endpoint own = endpoints().stream()
                .filter(endpoint -> endpoint.listener().equals(listener))
                .findFirst()
                .orElseThrow();
        return core.connections().connect(own.address(), clientId, timeoutMillis);
    }

    public ConsoleModule console() {
        return modules.console();
    }

    /** For whoever runs the broker in its own process, as a test does. */
    public <T extends BrokerModule> T module(Class<T> type) {
        return modules.get(type);
    }

    List<Endpoint> boundListeners() {
        return ports.bound();
    }

    CompletionStage<?> observeListeners(Consumer<BrokerSettings> observer) {
        return listeners.observe(observer);
    }

    public CompletionStage<String> halted() {
        return halted;
    }

    /** The broker leaves the cluster before it closes its ports, and closes those before its logs. */
    public CompletionStage<Void> stop(boolean handOver) {
        CompletionStage<Void> handedOver = handOver
                        && settings.get(ClusterSettings.CONTROLLED_SHUTDOWN)
                        && backup.verifier().trouble().isEmpty()
                ? core.controlledShutdown().run()
                : completedFuture(null);
        return handedOver
                .thenCompose(done -> modules.beforeLeaving())
                .thenRun(modules::onLeaving)
                .thenCompose(done -> core.controller().close())
                .thenCompose(done -> registration.close())
                .thenCompose(done -> listeners.close())
                .thenCompose(done -> core.queue().close(modules::close))
                .thenCompose(done -> backup.close(true))
                .thenCompose(done -> logs.shutdown())
                .thenRun(() -> LOG.info("Broker {} has stopped", id()));
    }

    /** Ends as a killed process does, but for its znodes, which go now and not when the session times out. */
    CompletionStage<Void> kill() {
        modules.onLeaving();
        return listeners
                .close()
                .thenCompose(done -> core.controller().close())
                .thenCompose(done -> registration.close())
                .thenCompose(done -> core.queue().close(modules::close))
                .thenCompose(done -> backup.close(false))
                .thenCompose(done -> logs.abandon())
                .thenRun(() -> LOG.info("Broker {} was killed", id()));
    }

    /** A controller that uses the rejected ZooKeeper must not be obeyed, and settings may be about to change. */
    private void pauseUntilAccepted(CompletionStage<Void> untilAccepted) {
        logs.pauseCleanup(untilAccepted);
        core.queue().refuseCommands(untilAccepted);
    }

    private void limitConnections(BrokerSettings current) {
        platform.transport().limit(new ComponentConfigs(current).connections(ProcessLimits.ofThisProcess()));
    }

    private void directoryFailed(Path directory, List<TopicPartition> partitions, boolean wasLast) {
        core.queue().run(() -> core.replicas().abandon(partitions));
        if (wasLast) {
            halted.complete("The last log directory, " + directory
                    + ", has failed. Mend the disk, and start the broker again.");
        } else {
            new LogDirectoryNotices(platform.registry()).report(id());
        }
    }

    /** The logs are loaded before the broker that they report to exists. */
    private record StorageEvents(CompletionStage<Broker> broker) implements StorageListener {
        @Override
        public void onDirectoryFailed(Path directory, List<TopicPartition> partitions, boolean wasLast) {
            broker.thenAccept(running -> running.directoryFailed(directory, partitions, wasLast));
        }

        @Override
        public void onStartOffsetMoved(TopicPartition partition) {
            broker.thenAccept(running -> running.core
                    .replicas()
                    .replicas()
                    .find(partition)
                    .ifPresent(replica -> replica.announce(ReplicaWatcher.Change.START_OFFSET)));
        }
    }
}
