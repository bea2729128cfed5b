package io.rookery.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.write.TopicWriter;
import io.rookery.api.write.TopicWriterModule;
import io.rookery.backup.LocalCopies;
import io.rookery.broker.Broker;
import io.rookery.broker.Platform;
import io.rookery.config.LogLevels;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.coordinator.progress.ProgressModule;
import io.rookery.network.MemoryNetwork;
import io.rookery.network.Transport;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.TestBatches;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.Restore;
import io.rookery.runtime.Clock;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.Environment;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Simulation;
import io.rookery.settings.BrokerSettings;
import io.rookery.tiering.TieringModule;
import io.rookery.tiering.store.MemoryBucket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whole brokers on one thread, with fakes of time, threads, disks, the network and ZooKeeper. */
public final class SimulatedCluster {
    public static final int PORT = 9092;
    private static final ObjectMapper JSON = new ObjectMapper();

    private record SkewedClock(Clock right, long aheadMillis) implements Clock {
        @Override
        public long wallMillis() {
            return right.wallMillis() + aheadMillis;
        }

        @Override
        public long monotonicMillis() {
            return right.monotonicMillis();
        }
    }

    private record Process(
            CompletableFuture<Broker> broker,
            Simulation.Threads scheduler,
            Transport transport,
            MemoryRegistry registry) {}

    public final Simulation simulation;
    public final MemoryNetwork network;
    public final MemoryZooKeeper zooKeeper;
    private final Map<String, String> settings = new TreeMap<>(Map.of(
            "zookeeper.connect",
            "zookeeper:2181",
            "log.dirs",
            "/data",
            "default.replication.factor",
            "3",
            "min.insync.replicas",
            "2",
            // Its topics would appear in the middle of scenarios that count partitions, requests or timers.
            "rookery.trace.enable",
            "false"));
    private final Map<Integer, Map<String, String>> ownSettings = new HashMap<>();
    private final Map<Integer, MemoryDisk> disks = new TreeMap<>();
    private final Map<Integer, Process> running = new TreeMap<>();
    private final Map<Integer, Clock> clocks = new HashMap<>();
    private Optional<LogLevels> logLevels = Optional.empty();
    private Optional<MemoryBucket> bucket = Optional.empty();
    private int clients;

    public SimulatedCluster(long seed) {
        simulation = new Simulation(seed);
        network = new MemoryNetwork(simulation);
        zooKeeper = new MemoryZooKeeper(simulation);
    }

    public SimulatedCluster with(String key, Object value) {
        settings.put(key, value.toString());
        return this;
    }

    public SimulatedCluster without(String key) {
        settings.remove(key);
        return this;
    }

    /** With the product's own defaults for replication. */
    public SimulatedCluster withoutReplicationSettings() {
        return without("default.replication.factor").without("min.insync.replicas");
    }

    public SimulatedCluster with(int broker, String key, Object value) {
        ownSettings.computeIfAbsent(broker, id -> new HashMap<>()).put(key, value.toString());
        return this;
    }

    public SimulatedCluster with(LogLevels levels) {
        logLevels = Optional.of(levels);
        return this;
    }

    /** Sets the wall clock of a broker that has never run ahead of the simulation's, or behind it if negative. */
    public SimulatedCluster withClockAhead(int broker, long millis) {
        clocks.put(broker, new SkewedClock(simulation, millis));
        return this;
    }

    public Clock clock(int broker) {
        return clocks.getOrDefault(broker, simulation);
    }

    /** For the brokers that start from now on. */
    public SimulatedCluster with(MemoryBucket store) {
        bucket = Optional.of(store);
        return this;
    }

    /** For the brokers that start from now on. */
    public SimulatedCluster withoutBucket() {
        bucket = Optional.empty();
        return this;
    }

    /** Starts them in turn, so the first is the controller. */
    public SimulatedCluster start(int... brokers) {
        for (int id : brokers) {
            simulation.resultOf(launch(id));
        }
        simulation.runReady();
        return this;
    }

    /** Waits until every broker has saved the latest changes in its copy of the metadata. */
    public void settle() {
        simulation.runFor(2500);
    }

    public CompletionStage<Broker> launch(int id) {
        Map<String, String> own = new TreeMap<>(settings);
        own.put("broker.id", String.valueOf(id));
        own.put("listeners", "PLAINTEXT://" + host(id) + ":" + PORT);
        own.putAll(ownSettings.getOrDefault(id, Map.of()));
        Simulation.Threads scheduler = simulation.newProcess(host(id));
        Transport transport = network.transport(host(id), scheduler);
        MemoryRegistry registry = zooKeeper.connect(scheduler);
        var platform = new Platform(
                new Environment(clock(id), scheduler, simulation.random()),
                disk(id),
                transport,
                registry,
                () -> host(id),
                logLevels,
                bucket.map(shared -> shared.connect(host(id), scheduler)));
        var broker = Broker.start(BrokerSettings.of(own), platform).toCompletableFuture();
        running.put(id, new Process(broker, scheduler, transport, registry));
        return broker;
    }

    public static String host(int broker) {
        return "broker-" + broker;
    }

    public MemoryDisk disk(int broker) {
        return disks.computeIfAbsent(broker, id -> new MemoryDisk(clock(id)));
    }

    /** The broker must not be running. */
    public void replaceDisk(int broker) {
        disks.put(broker, new MemoryDisk(clock(broker)));
    }

    public Broker broker(int id) {
        return running.get(id).broker().join();
    }

    /** What the broker has saved on its disk. */
    public Optional<MetadataCopy> metadataCopy(int broker) {
        return new LocalCopies(
                        disk(broker),
                        Stream.of(settings.get("log.dirs").split(","))
                                .map(Path::of)
                                .toList())
                .readNewest();
    }

    /** As {@code rookery znodes restore} does, once it has found that ZooKeeper needs it. */
    public CompletionStage<Void> restore(MetadataCopy copy) {
        return new Restore(zooKeeper.connect(), copy).run(simulation.wallMillis());
    }

    public BrokerMetrics metrics(int broker) {
        return broker(broker).console().metrics();
    }

    public ProgressStore progress(int broker) {
        return broker(broker).module(ProgressModule.class).store();
    }

    public TieringModule tiering(int broker) {
        return broker(broker).module(TieringModule.class);
    }

    public TopicWriter topicWriter(int broker) {
        return broker(broker).module(TopicWriterModule.class).writer();
    }

    /** As ZooKeeper has it. */
    public Uuid topicId(String topic) {
        try {
            return Uuid.parse(
                    JSON.readTree(zooKeeper.text("/brokers/topics/" + topic).orElseThrow())
                            .path("topic_id")
                            .asText());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Simulation.Threads threads(int broker) {
        return running.get(broker).scheduler();
    }

    public CompletionStage<String> halted(int broker) {
        return broker(broker).halted();
    }

    public Set<Integer> running() {
        return new TreeSet<>(running.keySet());
    }

    public SimulatedClient newClient() {
        return new SimulatedClient(this, network.transport("client-" + ++clients, simulation.newScheduler()));
    }

    /** As kill -9: the ZooKeeper session lives on until its time-out. */
    public void kill(int broker) {
        Process process = running.remove(broker);
        process.registry().cutOff();
        process.transport().close();
        process.scheduler().close();
        disk(broker).kill();
    }

    public void stop(int broker) {
        simulation.resultOf(beginStop(broker));
        exit(broker);
    }

    /** As SIGTERM. The process must {@link #exit} when the stage completes. */
    public CompletionStage<Void> beginStop(int broker) {
        return broker(broker).stop(true);
    }

    /** Ends the process of a broker that has stopped, or failed to start. */
    public void exit(int broker) {
        running.get(broker).registry().close();
        kill(broker);
    }

    public MemoryRegistry session(int broker) {
        return running.get(broker).registry();
    }

    /** Clients still reach it. */
    public void cutFromPeers(int broker) {
        disks.keySet().stream()
                .filter(other -> other != broker)
                .forEach(other -> network.cut(host(broker), host(other)));
    }

    public void heal() {
        network.heal();
        running.values().forEach(process -> process.registry().heal());
    }

    public void runUntil(BooleanSupplier condition) {
        simulation.runUntil(condition);
    }

    /** The state that the controller has stored. */
    public JsonNode state(TopicPartition id) {
        try {
            return JSON.readTree(zooKeeper
                    .text("/brokers/topics/%s/partitions/%d/state".formatted(id.topic(), id.partition()))
                    .orElse("{}"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public int leader(TopicPartition id) {
        return state(id).path("leader").asInt(-1);
    }

    public Set<Integer> isr(TopicPartition id) {
        return state(id).path("isr").valueStream().map(JsonNode::asInt).collect(Collectors.toSet());
    }

    /** Waits until the broker itself knows that it leads. */
    public void awaitLeader(TopicPartition id, int broker) {
        runUntil(() -> leader(id) == broker);
        simulation.runFor(100);
    }

    public void awaitIsr(TopicPartition id, Integer... members) {
        runUntil(() -> isr(id).equals(Set.of(members)));
        simulation.runFor(100);
    }

    /** The values in a broker's segment files, whether committed or not. */
    public List<String> logOn(int broker, TopicPartition id) {
        return TestBatches.values(bytesOn(broker, id));
    }

    public ByteBuf bytesOn(int broker, TopicPartition id) {
        ByteBuf bytes = Unpooled.buffer();
        Path folder = Path.of("/data", id.toString());
        int lastSegmentStart = 0;
        try {
            for (String name : disk(broker).list(folder).stream()
                    .filter(file -> file.endsWith(".log"))
                    .sorted()
                    .toList()) {
                try (DiskFile file = disk(broker).open(folder.resolve(name))) {
                    lastSegmentStart = bytes.writerIndex();
                    new Records.InFile(file, 0, (int) file.size(), () -> {}).copyTo(bytes);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        StoredBatch.dropUnusedZeros(bytes, lastSegmentStart);
        return bytes;
    }
}
