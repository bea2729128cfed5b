package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.ZooKeeperProcess;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Whatever keeps {@code rookery broker} from starting or going on is told in one plain line. */
class BrokerCommandIT {
    private final int port = Ports.free(3);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Children children;
    private ZooKeeperProcess zooKeeper;

    @BeforeEach
    void prepare() throws IOException {
        children = new Children(folder);
        zooKeeper = new ZooKeeperProcess(children, folder, port + 2);
        Files.writeString(folder.resolve("server.properties"), """
                broker.id=1
                listeners=PLAINTEXT://%s:%d
                log.dirs=logs
                zookeeper.connect=%s
                """.formatted(Ports.HOST, port, zooKeeper.address()));
    }

    @AfterEach
    void killAll() {
        children.close();
    }

    @Test
    void aWrongValue() throws IOException {
        assertThat(broker("num.partitions=many").complaint()).contains("num.partitions", "many", "whole number");
    }

    @Test
    void aPortInUse() throws IOException {
        zooKeeper.start();
        try (ServerSocket taken = Ports.occupy(port)) {
            assertThat(broker().complaint()).contains(String.valueOf(taken.getLocalPort()));
        }
    }

    @Test
    void anUnreachableZooKeeper() throws IOException {
        assertThat(broker("zookeeper.connection.timeout.ms=500").complaint())
                .contains("ZooKeeper", zooKeeper.address());
    }

    @Test
    void aLockedDirectory() throws IOException {
        zooKeeper.start();
        serving(broker());

        assertThat(broker("listeners=PLAINTEXT://" + Ports.HOST + ":" + (port + 1))
                        .complaint())
                .contains(folder.resolve("logs").toString());
    }

    @Test
    void anotherClustersDirectory() throws IOException {
        zooKeeper.start();
        serving(broker()).stop();

        assertThat(broker("zookeeper.connect=" + zooKeeper.address() + "/other").complaint())
                .contains(folder.resolve("logs").toString(), "cluster");
    }

    @Test
    void aSignalEndsAStartThatIsWaitingForZooKeeper() throws IOException {
        Child broker = broker("zookeeper.connection.timeout.ms=600000", "num.partitons=1");
        waitFor("the warning").until(() -> broker.errors().contains("The nearest is num.partitions."));

        assertThat(broker.stop()).isEqualTo(143);
        assertThat(broker.errors()).doesNotContain("Exception");
    }

    @Test
    void aBrokerThatLosesItsLastDirectoryExitsWithTheReason() throws IOException {
        zooKeeper.start();
        Child broker = serving(broker());
        Files.move(folder.resolve("logs"), folder.resolve("gone"));
        Files.createFile(folder.resolve("logs"));

        children.rookery("topic", "create", "doomed", "--bootstrap-server", Ports.HOST + ":" + port);

        assertThat(broker.exitCode()).isEqualTo(1);
        assertThat(broker.errors().lines())
                .last()
                .asString()
                .startsWith("rookery: The broker halted")
                .contains(folder.resolve("logs").toString());
    }

    @Test
    void aBrokerLoadsNothingOfKafkasClient() throws IOException {
        zooKeeper.start();
        Path link = Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("my tools")).resolve("rookery"), Children.LAUNCHER);

        Child broker = serving(children.start(
                "broker", "env", "ROOKERY_JAVA_OPTS=-verbose:class", link.toString(), "broker", "server.properties"));

        assertThat(broker.output().lines())
                .anyMatch(line -> line.contains("BrokerServer"))
                .noneMatch(line -> line.contains("org.apache.kafka"));
    }

    private Child broker(String... overrides) throws IOException {
        Stream<String> options = Stream.of(overrides).flatMap(override -> Stream.of("--override", override));
        return children.rookery(
                Stream.concat(Stream.of("broker", "server.properties"), options).toArray(String[]::new));
    }

    private Child serving(Child broker) {
        waitFor("the broker").until(() -> !broker.isAlive() || broker.errors().contains("serves at"));
        assertThat(broker.isAlive()).as(broker::errors).isTrue();
        return broker;
    }
}
