package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** The ports and the settings files of one cluster. */
final class ServerFiles {
    /** In a setting's value, this stands for an address that is the broker's own. */
    static final String SECOND_ADDRESS = "{second address}";

    private final Path folder;
    private final Kind kind;
    private final Map<String, String> settings;
    private final List<Integer> ports = Loopback.freePorts(1 + 2 * ProcessCluster.BROKERS.size());

    ServerFiles(Path folder, Kind kind, Map<String, String> settings) {
        this.folder = folder;
        this.kind = kind;
        this.settings = settings;
    }

    int zooKeeperPort() {
        return ports.get(0);
    }

    int port(int broker) {
        return ports.get(broker);
    }

    /** KRaft's controller listens there, or Rookery's HTTP server. */
    String secondAddress(int broker) {
        return Loopback.address(ports.get(ProcessCluster.BROKERS.size() + broker));
    }

    Path writeZooKeeper() throws IOException {
        return write(
                "zookeeper",
                Map.of(
                        "dataDir",
                        folder.resolve("zookeeper").toString(),
                        "clientPortAddress",
                        Loopback.HOST,
                        "clientPort",
                        String.valueOf(zooKeeperPort()),
                        "maxClientCnxns",
                        "0",
                        "admin.enableServer",
                        "false"));
    }

    Path writeBroker(int broker) throws IOException {
        String listener = "PLAINTEXT://" + Loopback.address(port(broker));
        Map<String, String> all = new HashMap<>(Map.of(
                "listeners",
                listener,
                "advertised.listeners",
                listener,
                "log.dirs",
                folder.resolve("broker-" + broker).toString(),
                "default.replication.factor",
                "3",
                "min.insync.replicas",
                "2",
                "group.initial.rebalance.delay.ms",
                "0"));
        if (kind.isKraft()) {
            all.put("node.id", String.valueOf(broker));
            all.put("process.roles", "broker,controller");
            all.put("listeners", listener + ",CONTROLLER://" + secondAddress(broker));
            all.put("controller.listener.names", "CONTROLLER");
            all.put(
                    "controller.quorum.voters",
                    ProcessCluster.BROKERS.stream()
                            .map(voter -> voter + "@" + secondAddress(voter))
                            .collect(Collectors.joining(",")));
        } else {
            all.put("broker.id", String.valueOf(broker));
            all.put("zookeeper.connect", Loopback.address(zooKeeperPort()));
        }
        settings.forEach((key, value) -> all.put(key, value.replace(SECOND_ADDRESS, secondAddress(broker))));
        return write("broker-" + broker, all);
    }

    private Path write(String name, Map<String, String> values) throws IOException {
        var properties = new Properties();
        properties.putAll(values);
        Path file = folder.resolve(name + ".properties");
        try (var out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return file;
    }
}
