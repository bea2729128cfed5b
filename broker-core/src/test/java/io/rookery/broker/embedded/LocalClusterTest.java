package io.rookery.broker.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rookery.backup.LocalCopies;
import io.rookery.broker.BrokerServer;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterTest {
    @TempDir
    Path data;

    @Test
    void closingFreesThePortsTheFolderAndTheThreads() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<Integer> ports;
        try (var cluster = start(2, LocalCluster.FREE_PORTS)) {
            ports = Stream.of(cluster.bootstrapServers().split(","))
                    .map(address -> Integer.valueOf(address.replace("127.0.0.1:", "")))
                    .toList();
            assertThatThrownBy(() -> start(2, LocalCluster.FREE_PORTS))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("in use");
        }

        assertThat(ports).hasSize(2).doesNotContain(0);
        start(1, ports.get(0)).close();
        assertNoNewThreads(before);
    }

    @Test
    void aKillLeavesNoMarkOfACleanStopAndTheBrokerReturnsOnItsPort() {
        Path marker = data.resolve("broker-1/.kafka_cleanshutdown");
        try (var cluster = start(1, LocalCluster.FREE_PORTS)) {
            String address = cluster.bootstrapServers();
            LocalBroker broker = cluster.brokers().get(0);

            broker.end(BrokerServer::kill);
            assertThat(marker).doesNotExist();
            broker.start();
            assertThat(cluster.bootstrapServers()).isEqualTo(address);

            broker.end(BrokerServer::close);
            assertThat(marker).exists();
        }
    }

    @Test
    void aStoppedBrokerRefusesClientsButKeepsItsPort() throws IOException {
        try (var cluster = start(1, LocalCluster.FREE_PORTS);
                var client = new Socket();
                var rival = new Socket()) {
            LocalBroker broker = cluster.brokers().get(0);
            var address = new InetSocketAddress(
                    broker.address().host(), broker.address().port());

            broker.end(BrokerServer::kill);

            assertThatThrownBy(() -> client.connect(address)).isInstanceOf(ConnectException.class);
            assertThatThrownBy(() -> rival.bind(address)).isInstanceOf(BindException.class);
        }
    }

    @Test
    void aFailedStartLeavesNothingBehind() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (var taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThatThrownBy(() -> start(1, taken.getLocalPort()))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining(String.valueOf(taken.getLocalPort()));
        }

        start(1, LocalCluster.FREE_PORTS).close();
        assertNoNewThreads(before);
    }

    @Test
    void aLostZooKeeperFolderIsRestoredFromTheBrokers() throws IOException {
        start(1, LocalCluster.FREE_PORTS).close();
        Files.move(data.resolve("zookeeper"), data.resolve("lost"));

        try (var cluster = start(1, LocalCluster.FREE_PORTS)) {
            assertThat(cluster.halted()).isNotDone();
        }

        var copies = new LocalCopies(new FileSystemDisk(), List.of(data.resolve("broker-1")));
        assertThat(copies.readNewest().orElseThrow().cluster().generation()).isPositive();
    }

    @Test
    void refusesToLeaveOutABrokerThatHoldsPartitions() throws IOException {
        Files.createDirectories(data.resolve("broker-2/orders-0"));
        Files.createDirectories(data.resolve("broker-3"));

        assertThatThrownBy(() -> start(1, LocalCluster.FREE_PORTS))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("at least 2 brokers");
    }

    private LocalCluster start(int size, int firstPort) {
        return LocalCluster.start(data, size, firstPort, Map.of());
    }

    private static void assertNoNewThreads(Set<Thread> before) {
        await().atMost(Duration.ofSeconds(60))
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread ->
                                !before.contains(thread) && !thread.getName().equals("CompletableFutureDelayScheduler"))
                        .isEmpty());
    }
}
