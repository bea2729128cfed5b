package io.rookery.it.harness;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooKeeper;

/** The stock ZooKeeper server, from the libraries of the rookery command. */
public final class ZooKeeperProcess {
    private final Children children;
    private final Machines machines;
    private final Path settings;
    private final int port;
    private Child process;

    public ZooKeeperProcess(Children children, Path folder, int port) throws IOException {
        this(children, folder, Machines.LOOPBACK, port, "");
    }

    private ZooKeeperProcess(Children children, Path folder, Machines machines, int port, String members)
            throws IOException {
        this.children = children;
        this.machines = machines;
        this.port = port;
        this.settings = Files.writeString(
                folder.resolve("zookeeper-" + port + ".cfg"), """
                dataDir=%s
                clientPortAddress=%s
                clientPort=%d
                tickTime=250
                initLimit=120
                syncLimit=40
                maxSessionTimeout=60000
                admin.enableServer=false
                %s
                """.formatted(data(folder, port), host(), port, members));
    }

    /** Each server takes three ports, unless it is the only one. */
    static List<ZooKeeperProcess> ensemble(Children children, Path folder, Machines machines, int firstPort, int size)
            throws IOException {
        String members = IntStream.range(0, size)
                .mapToObj(index -> "server.%d=%s:%d:%d\n"
                        .formatted(index + 1, Ports.HOST, firstPort + size + index, firstPort + 2 * size + index))
                .collect(Collectors.joining());
        List<ZooKeeperProcess> servers = new ArrayList<>();
        for (int index = 0; index < size; index++) {
            int port = firstPort + index;
            Files.writeString(Files.createDirectories(data(folder, port)).resolve("myid"), String.valueOf(index + 1));
            servers.add(new ZooKeeperProcess(children, folder, machines, port, size == 1 ? "" : members));
        }
        return servers;
    }

    public ZooKeeperProcess start() throws IOException {
        launch();
        awaitServing();
        return this;
    }

    void launch() throws IOException {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Children.JAR.toString(),
                "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                settings.toString());
        process = children.start("zookeeper", machines.command(Machines.ZOOKEEPER, command));
    }

    void awaitServing() {
        waitFor("ZooKeeper").ignoreExceptions().until(() -> !process.isAlive() || status().contains("Mode:"));
        assertThat(process.isAlive()).as(process::errors).isTrue();
    }

    public boolean leads() throws IOException {
        return status().contains("Mode: leader");
    }

    public boolean has(String path) throws Exception {
        try (var client = new ZooKeeper(address(), (int) Patience.LIMIT.toMillis(), event -> {})) {
            return client.exists(path, false) != null;
        }
    }

    /** As if its volume had not been mounted. */
    public void comeBackEmpty() throws IOException {
        kill();
        Path data = data(settings.getParent(), port);
        Files.move(data, data.resolveSibling("lost"));
        start();
    }

    public void kill() {
        process.kill();
    }

    public String address() {
        return host() + ":" + port;
    }

    private String host() {
        return machines.host(Machines.ZOOKEEPER);
    }

    private static Path data(Path folder, int port) {
        return folder.resolve("zookeeper-" + port);
    }

    private String status() throws IOException {
        try (var socket = new Socket(host(), port)) {
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("srvr".getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
        }
    }
}
