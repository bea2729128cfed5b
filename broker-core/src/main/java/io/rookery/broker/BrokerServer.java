package io.rookery.broker;

import io.rookery.config.LogLevels;
import io.rookery.console.ConsoleModule;
import io.rookery.console.HttpPort;
import io.rookery.console.http.HttpSettings;
import io.rookery.console.jmx.KafkaBeans;
import io.rookery.network.netty.NettyTransport;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.Registry;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.registry.curator.SecretNodes;
import io.rookery.runtime.Environment;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.StartupException;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.ZooKeeperSettings;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.open.RemoteStorage;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** A broker on real threads, disks, sockets and ZooKeeper. Several can run in one JVM. */
public final class BrokerServer implements AutoCloseable {
    private final Platform platform;
    private final Broker broker;
    private final Optional<HttpPort> http;
    private final KafkaBeans beans;
    private boolean closed;

    private BrokerServer(Platform platform, Broker broker, Optional<HttpPort> http) {
        this.platform = platform;
        this.broker = broker;
        this.http = http;
        ConsoleModule console = broker.console();
        http.ifPresent(port -> {
            // Stored listeners may secure a broker that its file leaves open, so they are applied first.
            join(broker.observeListeners(settings -> port.follow(settings, console)));
            console.showOn(port.routes());
        });
        beans = new KafkaBeans(console.metrics(), platform.environment(), ManagementFactory::getPlatformMBeanServer);
    }

    /** Returns once the broker serves. A reason not to start that the operator can cure is a {@link StartupException}. */
    public static BrokerServer start(BrokerSettings settings) {
        // The HTTP listener opens first, so that a long recovery is not taken for a dead process.
        Optional<HttpPort> http = settings.get(HttpSettings.LISTENER)
                .map(address -> HttpPort.open(address, settings, threadPrefix(settings)));
        try {
            return start(settings, http);
        } catch (RuntimeException failure) {
            http.ifPresent(port -> port.server().close());
            throw failure;
        }
    }

    private static BrokerServer start(BrokerSettings settings, Optional<HttpPort> http) {
        Optional<RemoteStorage> remote = RemoteStorage.of(settings);
        CuratorRegistry registry = connectToZooKeeper(settings);
        Platform platform = realPlatform(settings, registry, remote);
        try {
            Broker broker = join(Broker.start(settings, platform));
            secretNodes(settings, registry)
                    .ifPresent(secrets -> join(secrets.keepClosed(broker.id(), platform.scheduler())));
            return new BrokerServer(platform, broker, http);
        } catch (RuntimeException failure) {
            close(platform);
            throw failure;
        }
    }

    /** A session such as this broker would have, for tools. The caller closes it. */
    public static CuratorRegistry connectToZooKeeper(BrokerSettings settings) {
        return CuratorRegistry.connect(new ComponentConfigs(settings).zooKeeper());
    }

    /** Empty unless the session has a login, and the settings want the secrets closed to others. */
    public static Optional<SecretNodes> secretNodes(BrokerSettings settings, CuratorRegistry registry) {
        return registry.secretNodes().filter(secrets -> settings.get(ZooKeeperSettings.CLOSE_SECRETS));
    }

    public int id() {
        return broker.id();
    }

    /** As advertised, with the ports that were bound. */
    public List<Endpoint> endpoints() {
        return broker.endpoints();
    }

    /** The open listeners, as the settings give them. */
    public List<Endpoint> listeners() {
        return broker.boundListeners();
    }

    /** Where the console, the metrics and the health routes are served, with the port that was bound. */
    public Optional<Address> httpAddress() {
        return http.map(port -> port.server().address());
    }

    /** A connection to the inter-broker listener, with the broker's own rights. It closes with the broker at the latest. */
    public RequestChannel connect(String clientId, int timeoutMillis) {
        return broker.connectToSelf(clientId, timeoutMillis);
    }

    /** Completes with the reason if the broker cannot go on. Its owner must then close it. */
    public CompletionStage<String> halted() {
        return broker.halted();
    }

    /** A controlled shutdown: the leaderships move to other brokers first. */
    @Override
    public void close() {
        stop(() -> broker.stop(true));
    }

    /** A clean stop that moves no leaderships, for when the whole cluster stops. */
    public void closeWithoutHandover() {
        stop(() -> broker.stop(false));
    }

    /** A crash, for tests: connections break, no leadership is handed over, and the next start recovers the logs. */
    public void kill() {
        stop(broker::kill);
    }

    private synchronized void stop(Supplier<CompletionStage<Void>> ending) {
        if (!closed) {
            closed = true;
            http.ifPresent(port -> port.routes().stopping());
            beans.close();
            try {
                join(ending.get());
            } finally {
                close(platform);
                http.ifPresent(port -> port.server().close());
            }
        }
    }

    private static String threadPrefix(BrokerSettings settings) {
        int id = settings.get(ClusterSettings.BROKER_ID);
        return id < 0 ? "rookery" : "rookery-" + id;
    }

    private static Platform realPlatform(BrokerSettings settings, Registry registry, Optional<RemoteStorage> remote) {
        var configs = new ComponentConfigs(settings);
        String name = threadPrefix(settings);
        var environment = new Environment(
                new SystemClock(), new ThreadScheduler(name, configs.workerThreads()), new SecureRandom());
        var disk = new FileSystemDisk();
        return new Platform(
                environment,
                disk,
                new NettyTransport(configs.network(name)),
                registry,
                BrokerServer::hostName,
                ServiceLoader.load(LogLevels.class).findFirst(),
                remote.map(storage -> storage.open(disk, environment)));
    }

    private static void close(Platform platform) {
        platform.objectStore().ifPresent(ObjectStore::close);
        platform.registry().close();
        platform.transport().close();
        platform.scheduler().close();
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException unknown) {
            throw new StartupException(
                    "This machine's name does not resolve (" + unknown.getMessage()
                            + "). Name a host in advertised.listeners.",
                    unknown);
        }
    }

    private static <T> T join(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }
}
