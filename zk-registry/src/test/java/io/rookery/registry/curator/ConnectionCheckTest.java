package io.rookery.registry.curator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionCheckTest {
    @Test
    void aReconnectionOfTheSameSessionIsCheckedBeforeAnyWrite(@TempDir Path folder) throws Exception {
        Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1");
        var spec = new InstanceSpec(folder.toFile(), -1, -1, -1, false, -1, 2000, -1, settings, "127.0.0.1");
        try (var server = new TestingServer(spec, true);
                Registry registry = CuratorRegistry.connect(OpenZooKeeper.at(server.getConnectString())
                        .sessionTimeoutMillis(40_000)
                        .build())) {
            var verdict = new AtomicReference<>(CompletableFuture.<Void>completedFuture(null));
            var asked = new CompletableFuture<ConnectionCheck.Reader>();
            registry.checkConnections(reader -> {
                if (!verdict.get().isDone()) {
                    asked.complete(reader);
                }
                return verdict.get();
            });
            resultOf(registry.write(List.of(ZnodeOperation.createEphemeral("/session", ""))));

            verdict.set(new CompletableFuture<>());
            server.stop();
            var write = registry.write(List.of(ZnodeOperation.create("/held", "")));
            server.restart();

            ConnectionCheck.Reader reader = resultOf(asked);
            assertThat(resultOf(reader.read("/session")).map(Znode::owner)).contains(Znode.Owner.THIS_SESSION);
            assertThat(resultOf(reader.read("/held"))).isEmpty();
            assertThat(registry.isConnected()).isFalse();
            verdict.get().complete(null);
            assertThat(resultOf(write).isApplied()).isTrue();
            assertThat(registry.isConnected()).isTrue();
        }
    }

    @Test
    void aServerThatIsBackAtOnceWithoutItsDataIsReachedAndChecked(@TempDir Path folder) throws Exception {
        Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1");
        var spec = new InstanceSpec(
                Files.createDirectory(folder.resolve("lost")).toFile(),
                -1,
                -1,
                -1,
                false,
                -1,
                200,
                -1,
                settings,
                "127.0.0.1");
        var empty = new InstanceSpec(
                Files.createDirectory(folder.resolve("new")).toFile(),
                spec.getPort(),
                -1,
                -1,
                false,
                -1,
                200,
                -1,
                settings,
                "127.0.0.1");
        try (var server = new TestingServer(spec, true);
                Registry registry = CuratorRegistry.connect(OpenZooKeeper.at(server.getConnectString())
                        .sessionTimeoutMillis(3000)
                        .build())) {
            resultOf(registry.write(List.of(ZnodeOperation.create("/kept", ""))));
            var missed = new CompletableFuture<Void>();
            registry.checkConnections(reader -> reader.read("/kept").thenAccept(node -> {
                if (node.isEmpty()) {
                    missed.complete(null);
                }
            }));

            server.stop();
            try (var replacement = new TestingServer(empty, true)) {
                assertThat(replacement.getPort()).isEqualTo(server.getPort());
                assertThat(missed).succeedsWithin(Duration.ofSeconds(60));
            }
        }
    }

    private static <T> T resultOf(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }
}
