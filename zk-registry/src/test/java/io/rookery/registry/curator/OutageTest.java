package io.rookery.registry.curator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a session when its only server is down. */
class OutageTest {
    private static final int TICK_MILLIS = 500;

    @TempDir
    Path folder;

    private TestingServer server;
    private Registry registry;

    @AfterEach
    void stop() throws IOException {
        registry.close();
        server.close();
    }

    @Test
    void aSessionThatTheServerHasKeptIsClaimedAgain() throws Exception {
        outlastASessionOf(5000);

        server.restart();

        assertThat(resultOf(registry.read("/a")).map(Znode::owner)).contains(Znode.Owner.THIS_SESSION);
    }

    @Test
    void aSessionThatTheServerDoesNotKnowIsReplaced() throws Exception {
        outlastASessionOf(2000);

        server.close();
        server = start("empty", server.getPort());

        assertThat(resultOf(registry.read("/a"))).isEmpty();
    }

    @Test
    void aServerThatAcceptsAndNeverAnswersIsTriedAgainWithinTheSession() throws Exception {
        openASessionOf(10_000);
        server.stop();
        Socket ignored;
        try (var starting = new ServerSocket(server.getPort(), 1, InetAddress.getLoopbackAddress())) {
            ignored = starting.accept();
        }

        try (ignored) {
            server.restart();

            assertThat(resultOf(registry.read("/a")).map(Znode::owner)).contains(Znode.Owner.THIS_SESSION);
        }
    }

    private void openASessionOf(int millis) throws Exception {
        server = start("first", -1);
        registry = CuratorRegistry.connect(OpenZooKeeper.at(server.getConnectString())
                .sessionTimeoutMillis(millis)
                .build());
        resultOf(registry.write(List.of(ZnodeOperation.createEphemeral("/a", ""))));
    }

    private void outlastASessionOf(int millis) throws Exception {
        openASessionOf(millis);
        var timedOut = new CompletableFuture<Void>();
        registry.onSessionExpired(() -> timedOut.complete(null));
        server.stop();
        resultOf(timedOut);
    }

    private TestingServer start(String name, int port) throws Exception {
        Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1");
        var spec = new InstanceSpec(
                folder.resolve(name).toFile(), port, -1, -1, false, -1, TICK_MILLIS, -1, settings, "127.0.0.1");
        return new TestingServer(spec, true);
    }

    private static <T> T resultOf(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }
}
