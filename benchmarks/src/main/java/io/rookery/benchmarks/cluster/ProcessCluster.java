package io.rookery.benchmarks.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Three brokers of one kind, and ZooKeeper where that kind has one. One thread at a time uses it. */
public final class ProcessCluster implements AutoCloseable {
    public static final List<Integer> BROKERS = List.of(1, 2, 3);
    /** The setting that {@link #metrics} needs. */
    public static final Map<String, String> WITH_METRICS = Map.of("rookery.http.listener", ServerFiles.SECOND_ADDRESS);

    private static final int ZOOKEEPER = 0;
    private static final double START_POLL_SECONDS = 0.05;

    private final Workspace workspace;
    private final Commands commands;
    private final ServerFiles files;
    private final Map<Integer, Process> processes = new TreeMap<>();
    private double startSeconds;

    private ProcessCluster(Workspace workspace, Kind kind, Map<String, String> settings) throws IOException {
        this.workspace = workspace;
        commands = new Commands(workspace, kind);
        files = new ServerFiles(workspace.newFolder(), kind, settings);
    }

    /** Returns when each broker knows of all three. */
    public static ProcessCluster start(Workspace workspace, Kind kind, Map<String, String> settings) throws Exception {
        var cluster = new ProcessCluster(workspace, kind, settings);
        try {
            cluster.prepare();
            long began = System.nanoTime();
            cluster.startMissingBrokers();
            cluster.startSeconds = Timing.secondsSince(began);
            return cluster;
        } catch (Exception failure) {
            cluster.close();
            throw failure;
        }
    }

    public Kind kind() {
        return commands.kind();
    }

    /** What the brokers' first start took, with ZooKeeper running or KRaft's storage formatted. */
    public double startSeconds() {
        return startSeconds;
    }

    public String bootstrap() {
        return BROKERS.stream().map(files::port).map(Loopback::address).collect(Collectors.joining(","));
    }

    public RawClient rawClient(int broker) {
        return new RawClient(files.port(broker));
    }

    public String metrics(int broker) throws IOException {
        try (var text = URI.create("http://" + files.secondAddress(broker) + "/metrics")
                .toURL()
                .openStream()) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }

    public List<Integer> running() {
        return BROKERS.stream()
                .filter(broker ->
                        processes.containsKey(broker) && process(broker).isAlive())
                .toList();
    }

    /** Returns when each broker knows of all three. */
    public void startMissingBrokers() throws Exception {
        List<Integer> running = running();
        for (int broker : BROKERS) {
            if (!running.contains(broker)) {
                spawn(broker, "broker-" + broker, commands.broker(files.writeBroker(broker)));
            }
        }
        for (int broker : BROKERS) {
            awaitStart(() -> rawClient(broker).knownBrokers() == BROKERS.size());
        }
    }

    /** SIGKILL. Returns when the process has ended. */
    public void kill(int broker) throws InterruptedException {
        process(broker).destroyForcibly().waitFor();
    }

    /** SIGTERM. Returns when the process has ended. */
    public void stop(int broker) throws InterruptedException {
        process(broker).destroy();
        process(broker).waitFor();
    }

    /** SIGSTOP. */
    public void freeze(int broker) throws IOException, InterruptedException {
        workspace.run(
                "freeze", List.of("sh", "-c", "kill -STOP " + process(broker).pid()));
    }

    /** The user and system time of the brokers and ZooKeeper. It fails if one has died, which spoils any figure. */
    public double cpuSeconds() {
        requireAllAlive();
        return processes.values().stream().mapToDouble(ProcessUsage::cpuSeconds).sum();
    }

    /** The part of that which went to their JIT compilers. */
    public double compilerSeconds() {
        requireAllAlive();
        return processes.values().stream()
                .mapToDouble(ProcessUsage::compilerSeconds)
                .sum();
    }

    /** The mean of the running brokers. */
    public double residentMegabytes() {
        return running().stream()
                .map(this::process)
                .mapToDouble(ProcessUsage::residentMegabytes)
                .average()
                .orElseThrow();
    }

    @Override
    public void close() {
        processes.values().forEach(process -> process.destroyForcibly().onExit().join());
    }

    private void prepare() throws Exception {
        if (kind().isKraft()) {
            for (int broker : BROKERS) {
                workspace.run("format", commands.formatKraftStorage(files.writeBroker(broker)));
            }
        } else {
            spawn(ZOOKEEPER, "zookeeper", commands.zooKeeper(files.writeZooKeeper()));
            awaitStart(this::zooKeeperServes);
        }
    }

    /** Its port is open some time before it serves, and that time must not count as the brokers'. */
    private boolean zooKeeperServes() {
        try (var socket = new Socket()) {
            socket.connect(Loopback.socketAddress(files.zooKeeperPort()));
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8).contains("Mode:");
        } catch (IOException notYet) {
            return false;
        }
    }

    private void awaitStart(BooleanSupplier isStarted) throws Exception {
        Timing.waitUntil("the servers have started", START_POLL_SECONDS, () -> {
            requireAllAlive();
            return isStarted.getAsBoolean();
        });
    }

    private void spawn(int id, String name, List<String> command) throws IOException {
        processes.put(id, workspace.start(name, new ProcessBuilder(command)));
    }

    private void requireAllAlive() {
        if (!processes.values().stream().allMatch(Process::isAlive)) {
            throw new IllegalStateException("A server has ended. Its log says why.");
        }
    }

    private Process process(int broker) {
        return requireNonNull(processes.get(broker));
    }
}
