package io.rookery.registry.curator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.curator.test.InstanceSpec;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a server with a low {@code jute.maxbuffer}, which takes a process of its own. */
class SizeLimitsTest {
    private static final int SERVER_LIMIT = 20_000;
    private static final int REPLY_LIMIT = 100_000;
    private static final int BYTES_AROUND_A_CREATE = 65;
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final int PORT = InstanceSpec.getRandomPort();
    private static Process server;

    private final String chroot = "/" + TESTS.incrementAndGet();
    private Relay relay;
    private Registry direct;
    private Registry registry;

    @BeforeAll
    static void startServer(@TempDir Path folder) throws IOException {
        Path config = Files.write(
                folder.resolve("zoo.cfg"),
                List.of(
                        "dataDir=" + folder,
                        "clientPortAddress=127.0.0.1",
                        "clientPort=" + PORT,
                        "admin.enableServer=false",
                        "forceSync=no"));
        server = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djute.maxbuffer=" + SERVER_LIMIT,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ZooKeeperServerMain.class.getName(),
                        config.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
    }

    @AfterAll
    static void stopServer() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @BeforeEach
    void connect() throws IOException {
        direct = CuratorRegistry.connect(OpenZooKeeper.at("127.0.0.1:" + PORT + chroot)
                .connectionTimeoutMillis(60_000)
                .build());
        resultOf(direct.write(List.of(ZnodeOperation.create("/folder", ""))));
        relay = new Relay(PORT);
        registry = CuratorRegistry.connect(
                OpenZooKeeper.at(relay.connectString() + chroot)
                        .connectionTimeoutMillis(60_000)
                        .build(),
                REPLY_LIMIT);
    }

    @AfterEach
    void disconnect() throws IOException {
        registry.close();
        direct.close();
        relay.close();
    }

    @Test
    void aWriteThatIsOneByteTooLargeFailsAloneAndInOrder() {
        var before = registry.write(List.of(ZnodeOperation.create("/count", "")));
        var tooLarge = registry.write(creationOfSize("/large", SERVER_LIMIT + 1));
        var after = IntStream.range(0, 30)
                .mapToObj(version -> registry.write(List.of(ZnodeOperation.set("/count", "", version))))
                .toList();

        assertThatThrownBy(() -> resultOf(tooLarge))
                .cause()
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("/large", "20001", "Raise jute.maxbuffer");
        resultOf(before);
        assertThat(resultOf(Stages.all(after))).allMatch(WriteOutcome::isApplied);
        int connections = relay.connections();
        assertThatThrownBy(() -> resultOf(registry.write(creationOfSize("/larger", 500_000))))
                .hasCauseInstanceOf(TooLargeException.class);
        assertThat(resultOf(registry.write(creationOfSize("/fits", SERVER_LIMIT)))
                        .isApplied())
                .isTrue();
        assertThat(relay.connections()).isEqualTo(connections);
    }

    @Test
    void batchesAreSplitInTheirPlace() {
        // Each change needs the one before it, and the read needs them all.
        List<String> paths = IntStream.range(0, 400)
                .mapToObj(number -> "/" + "語".repeat(100) + number)
                .toList();
        List<List<ZnodeOperation>> changes = IntStream.range(0, paths.size())
                .mapToObj(number -> List.of(
                        ZnodeOperation.set("/folder", "", number), ZnodeOperation.create(paths.get(number), "")))
                .toList();

        var applied = BatchWriter.unfenced(registry).write(changes);
        var nodes = registry.readAll(paths, 100);

        assertThat(resultOf(applied)).hasSize(400).containsOnly(true);
        assertThat(resultOf(nodes))
                .extracting(node -> node.orElseThrow().path())
                .isEqualTo(paths);
    }

    @Test
    void aReadOfNodesThatAreLargerThanExpectedIsSplit() {
        List<String> paths = createChildren(12, "", "x".repeat(10_000));

        assertThat(resultOf(registry.readAll(paths, 100)))
                .extracting(node -> node.orElseThrow().path())
                .isEqualTo(paths);
    }

    @Test
    void aListOfChildrenThatCannotBeReceivedFailsAlone() {
        createChildren(12, "x".repeat(10_000), "");

        var names = registry.children("/folder");
        var next = registry.read("/folder");

        assertThatThrownBy(() -> resultOf(names))
                .cause()
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("/folder", "-Xmx");
        assertThat(resultOf(next).map(Znode::childCount)).contains(12);
    }

    @Test
    void watchesThatFillManyRequestsOutliveAConnection() throws IOException {
        List<String> paths = createChildren(200, "語".repeat(100), "");
        Set<String> fired = ConcurrentHashMap.newKeySet();
        resultOf(Stages.all(paths.stream()
                .map(path -> registry.read(path, () -> fired.add(path)))
                .toList()));
        resultOf(registry.children("/folder", () -> fired.add("children")));
        resultOf(registry.read("/absent", () -> fired.add("created")));
        resultOf(registry.watchTree("/tree", fired::add));

        relay.breakOn(request -> true);
        relay.breakNow();
        resultOf(direct.write(
                List.of(ZnodeOperation.set(paths.get(0), "meanwhile", 0), ZnodeOperation.create("/absent", ""))));
        // The first connection breaks when half of the watches are set.
        var requests = new AtomicInteger();
        relay.breakOn(request -> requests.incrementAndGet() == 40);
        resultOf(registry.catchUp());
        resultOf(direct.write(List.of(ZnodeOperation.delete(paths.get(1), 0), ZnodeOperation.create("/tree", ""))));
        resultOf(registry.catchUp());

        assertThat(fired).containsExactlyInAnyOrder(paths.get(0), paths.get(1), "children", "created", "/tree");
    }

    @Test
    void aRequestIsNotBlamedForLossesThatAlwaysMeetIt() {
        var losses = new AtomicInteger();
        relay.breakOn(request -> new String(request, ISO_8859_1).contains("/unlucky") && losses.incrementAndGet() <= 7);

        assertThat(resultOf(registry.write(creationOfSize("/unlucky", 15_000))).isApplied())
                .isTrue();
    }

    @Test
    void aRequestIsNotBlamedForALinkThatBreaksAfterSoManyBytes() {
        var bytes = new AtomicInteger();
        relay.breakOn(request -> {
            boolean breaks = bytes.addAndGet(request.length) > 12_000 && relay.connections() <= 9;
            if (breaks) {
                bytes.set(0);
            }
            return breaks;
        });

        assertThat(resultOf(registry.write(creationOfSize("/innocent", 15_000))).isApplied())
                .isTrue();
    }

    @Test
    void anEndedSessionTakesItsNodesAndIsFollowedByAnother() {
        resultOf(registry.write(List.of(ZnodeOperation.createEphemeral("/held", ""))));
        var ended = new AtomicInteger();
        registry.onSessionExpired(ended::incrementAndGet);

        registry.endSession();

        await().atMost(Duration.ofSeconds(30)).until(() -> ended.get() == 1);
        assertThat(resultOf(registry.read("/held"))).isEqualTo(Optional.empty());
    }

    private List<ZnodeOperation> creationOfSize(String path, int bytes) {
        return List.of(
                ZnodeOperation.create(path, "x".repeat(bytes - BYTES_AROUND_A_CREATE - (chroot + path).length())));
    }

    private List<String> createChildren(int count, String stem, String text) {
        List<String> paths = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            paths.add("/folder/" + stem + number);
        }
        resultOf(Stages.all(paths.stream()
                .map(path -> direct.write(List.of(ZnodeOperation.create(path, text))))
                .toList()));
        return paths;
    }

    private static <T> T resultOf(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }
}
