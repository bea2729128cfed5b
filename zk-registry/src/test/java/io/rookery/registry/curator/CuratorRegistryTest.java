package io.rookery.registry.curator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryContract;
import io.rookery.registry.RegistryException;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.ZnodeOperation;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CuratorRegistryTest extends RegistryContract {
    private final List<Registry> clients = new ArrayList<>();
    private TestingServer server;
    private int testsRun;

    @BeforeAll
    void startServer() throws Exception {
        server = new TestingServer(
                new InstanceSpec(
                        null, -1, -1, -1, true, -1, -1, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                true);
    }

    @AfterEach
    void closeClients() {
        clients.forEach(Registry::close);
        clients.clear();
        testsRun++;
    }

    @AfterAll
    void stopServer() throws IOException {
        server.close();
    }

    @Override
    protected Registry connect() {
        return connect(server.getConnectString() + "/clusters/" + testsRun);
    }

    private Registry connect(String connect) {
        Registry registry = CuratorRegistry.connect(OpenZooKeeper.at(connect).build());
        clients.add(registry);
        return registry;
    }

    @Override
    protected <T> T resultOf(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }

    @Override
    protected void expireSession(Registry registry) throws Exception {
        var sessions = (ZooKeeperSessions)
                ReflectionSupport.tryToReadFieldValue(CuratorRegistry.class.getDeclaredField("sessions"), registry)
                        .get();
        sessions.handle().getTestable().injectSessionExpiration();
    }

    @Test
    void createsItsChrootAndStaysInsideIt() {
        Registry inside = connect(" " + server.getConnectString() + " , " + server.getConnectString() + "/deep/er ");
        resultOf(inside.write(List.of(ZnodeOperation.create("/a", ""))));

        assertThat(resultOf(inside.children("/"))).containsExactly("a");
        assertThat(resultOf(connect(server.getConnectString()).children("/deep/er")))
                .containsExactly("a");
    }

    @Test
    void requestsAndWatchesSurviveARestartOfTheServer() throws Exception {
        Registry registry = connect();
        resultOf(registry.write(List.of(ZnodeOperation.createEphemeral("/a", ""))));
        var changed = new CompletableFuture<Void>();
        resultOf(registry.read("/a", () -> changed.complete(null)));

        server.stop();
        await().atMost(Duration.ofSeconds(15)).until(() -> !registry.isConnected());
        var writes = IntStream.range(0, 50)
                .mapToObj(version -> registry.write(List.of(ZnodeOperation.set("/a", "", version))))
                .toList();
        server.restart();

        assertThat(resultOf(Stages.all(writes))).allMatch(WriteOutcome::isApplied);
        resultOf(changed);
        assertThat(registry.isConnected()).isTrue();
    }

    @Test
    void readsOfLongNamesAndLargeNodesKeepTheConnection() {
        Registry registry = connect();
        List<String> longNames = IntStream.range(0, 30)
                .mapToObj(number -> "/" + "語".repeat(32_000) + number)
                .toList();
        List<String> large = Collections.nCopies(40, "/large");
        resultOf(registry.write(List.of(ZnodeOperation.create("/large", "x".repeat(990_000)))));
        Registry reader = CuratorRegistry.connect(
                OpenZooKeeper.at(server.getConnectString() + "/clusters/" + testsRun)
                        .build(),
                32 << 20);
        clients.add(reader);
        var connections = new AtomicInteger();
        reader.checkConnections(reads -> {
            connections.incrementAndGet();
            return CompletableFuture.completedFuture(null);
        });

        assertThat(resultOf(reader.readAll(longNames))).hasSize(30).allMatch(Optional::isEmpty);
        assertThat(resultOf(reader.readAll(large))).hasSize(40).allMatch(Optional::isPresent);
        assertThatThrownBy(() -> resultOf(reader.read("/" + "語".repeat(400_000))))
                .hasCauseInstanceOf(TooLargeException.class);
        assertThat(connections).hasValue(1);
    }

    @Test
    void aLongChrootCountsTowardsTheSizeOfABatch() {
        Registry registry = connect(server.getConnectString() + "/" + "c".repeat(2000));
        List<String> paths =
                IntStream.range(0, 1000).mapToObj(number -> "/" + number).toList();

        resultOf(BatchWriter.unfenced(registry).createMissing(paths, ""));

        assertThat(resultOf(registry.readAll(paths, 100))).hasSize(1000).allMatch(Optional::isPresent);
    }

    @Test
    void badPathFailsOnlyItsOwnRequest() {
        Registry registry = connect();

        assertThatThrownBy(() -> resultOf(registry.read("/a/../b"))).hasCauseInstanceOf(RegistryException.class);
        assertThat(resultOf(registry.read("/a"))).isEmpty();
    }

    @Test
    void silentServerStopsTheStartWithOneLine() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();

            assertThatThrownBy(() -> CuratorRegistry.connect(OpenZooKeeper.at(address)
                            .sessionTimeoutMillis(500)
                            .connectionTimeoutMillis(200)
                            .build()))
                    .isInstanceOf(StartupException.class)
                    .hasMessage(
                            "ZooKeeper at %s did not answer within 200 ms. Start it, or correct zookeeper.connect. A port with TLS needs zookeeper.ssl.client.enable=true.",
                            address);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "/kafka",
                "localhost:port",
                "localhost:99999",
                "localhost:2181/kafka/",
                "http://localhost:2181"
            })
    void badConnectStringIsNamed(String connect) {
        assertThatThrownBy(() -> ConnectString.parse(connect))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith("zookeeper.connect is '" + connect + "'")
                .hasMessageNotContaining("\n");
    }
}
