package io.rookery.broker.embedded;

import io.rookery.network.netty.NettyTransport;
import io.rookery.protocol.Address;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.NetworkSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.StorageSettings;
import io.rookery.settings.ZooKeeperSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Brokers 1 to n on loopback ports and their ZooKeeper, all in this JVM. Closing it leaves only the data folder. */
public final class LocalCluster implements AutoCloseable {
    /** As the first port: each broker takes any free one. */
    public static final int FREE_PORTS = 0;

    private static final String HOST = "127.0.0.1";

    private final DataFolder folder;
    private final EmbeddedZooKeeper zooKeeper;
    private final List<LocalBroker> brokers = new ArrayList<>();
    private boolean closed;

    private LocalCluster(DataFolder folder, EmbeddedZooKeeper zooKeeper) {
        this.folder = folder;
        this.zooKeeper = zooKeeper;
    }

    /**
     * Returns once every broker serves. If one cannot, all is closed again.
     *
     * @param overrides broker settings that replace the cluster's own, on every broker
     */
    public static LocalCluster start(Path data, int size, int firstPort, Map<String, String> overrides) {
        return start(data, size, firstPort, id -> overrides);
    }

    /** The same, with overrides for each broker id. */
    public static LocalCluster start(Path data, int size, int firstPort, IntFunction<Map<String, String>> overrides) {
        // Netty and Jackson are a fifth of a cold start, and another core can load them while ZooKeeper starts.
        CompletableFuture<Void> netty = CompletableFuture.runAsync(NettyTransport::load, LocalCluster::onOwnThread);
        netty.thenRunAsync(ZnodeJson::object, LocalCluster::onOwnThread);
        DataFolder folder = DataFolder.open(data, size);
        LocalCluster cluster;
        try {
            cluster = new LocalCluster(folder, EmbeddedZooKeeper.start(folder.zooKeeper()));
        } catch (RuntimeException e) {
            folder.close();
            throw e;
        }
        try {
            // Netty's classes can deadlock if two threads initialize them at once.
            netty.join();
            cluster.startBrokers(size, firstPort, overrides);
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    public String bootstrapServers() {
        return brokers.stream().map(broker -> broker.address().toString()).collect(Collectors.joining(","));
    }

    /** In the order of their ids. */
    public List<LocalBroker> brokers() {
        return List.copyOf(brokers);
    }

    /** Completes with the reason if a broker stops by itself. */
    public CompletionStage<String> halted() {
        var first = new CompletableFuture<String>();
        brokers.forEach(broker -> broker.halted().thenAccept(first::complete));
        return first;
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (folder;
                zooKeeper) {
            inParallel(brokers, LocalBroker::close);
        }
    }

    private void startBrokers(int size, int firstPort, IntFunction<Map<String, String>> overrides) {
        IntStream.rangeClosed(1, size)
                .forEach(id -> brokers.add(new LocalBroker(
                        new Address(HOST, firstPort == FREE_PORTS ? 0 : firstPort + id - 1),
                        port -> settings(id, port, overrides.apply(id)))));
        LocalRestore.ifNeeded(IntStream.rangeClosed(1, size)
                .mapToObj(id -> settings(id, 0, overrides.apply(id)))
                .toList());
        inParallel(brokers, LocalBroker::start);
    }

    private BrokerSettings settings(int id, int port, Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>();
        settings.put(ClusterSettings.BROKER_ID.name(), String.valueOf(id));
        settings.put(NetworkSettings.LISTENERS.name(), "PLAINTEXT://" + new Address(HOST, port));
        settings.put(StorageSettings.LOG_DIRECTORIES.name(), folder.broker(id).toString());
        settings.put(ZooKeeperSettings.CONNECT.name(), zooKeeper.connectString());
        // The replicas share this machine, so one power cut would take every unsynced copy.
        settings.put(ReplicationSettings.FLUSH_BEFORE_ACK.name(), "always");
        settings.putAll(overrides);
        return BrokerSettings.of(settings);
    }

    /** Waits for all, also when some fail, and then throws one of the failures. */
    private static <T> void inParallel(List<T> items, Consumer<T> action) {
        List<CompletableFuture<Void>> runs = items.stream()
                .map(item -> CompletableFuture.runAsync(() -> action.accept(item), LocalCluster::onOwnThread))
                .toList();
        try {
            Stages.all(runs).toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static void onOwnThread(Runnable task) {
        new Thread(task, "rookery-local-cluster").start();
    }
}
