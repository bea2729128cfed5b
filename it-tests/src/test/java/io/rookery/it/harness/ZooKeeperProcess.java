package io.rookery.it.harness;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The stock ZooKeeper server, from the libraries of the rookery command. */
public final class ZooKeeperProcess {
    private final Children children;
    private final Path settings;
    private final int port;
    private Child process;

    public ZooKeeperProcess(Children children, Path folder, int port) throws IOException {
        this.children = children;
        this.port = port;
        this.settings = Files.writeString(folder.resolve("zookeeper-" + port + ".cfg"), """
                dataDir=%s
                clientPortAddress=%s
                clientPort=%d
                tickTime=250
                maxSessionTimeout=60000
                admin.enableServer=false
                """.formatted(
                        folder.resolve("zookeeper-" + port), Ports.HOST, port));
    }

    public ZooKeeperProcess start() throws IOException {
        process = children.start(
                "zookeeper",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Children.JAR.toString(),
                "org.apache.zookeeper.server.ZooKeeperServerMain",
                settings.toString());
        waitFor("ZooKeeper").ignoreExceptions().until(() -> !process.isAlive() || isServing());
        assertThat(process.isAlive()).as(process::errors).isTrue();
        return this;
    }

    public void kill() {
        process.kill();
    }

    public String address() {
        return Ports.HOST + ":" + port;
    }

    private boolean isServing() throws IOException {
        try (var socket = new Socket(Ports.HOST, port)) {
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("srvr".getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII).contains("Mode:");
        }
    }
}
