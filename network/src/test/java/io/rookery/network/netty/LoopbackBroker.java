package io.rookery.network.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.rookery.network.Listener;
import io.rookery.network.NetworkConfig;
import io.rookery.network.RawClient;
import io.rookery.network.ScriptedSession;
import io.rookery.network.ServerSecurity;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A transport on a loopback port. Its close fails the test if a buffer or a thread is left. */
public final class LoopbackBroker implements AutoCloseable {
    public static final Endpoint ANY_PORT =
            new Endpoint("PLAIN", new Address("127.0.0.1", 0), SecurityProtocol.PLAINTEXT);
    public static final int MAX_REQUESTS = 16;
    private static final String THREAD_PREFIX = "loopback";

    private static final NetworkConfig.Stalls ROOMY = NetworkConfig.Stalls.builder()
            .maxReceivingBytes(1L << 30)
            .maxBacklogBytes(1L << 30)
            .maxMillis(60_000)
            .build();

    public final ScriptedSession session = new ScriptedSession();
    public final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    public final NettyTransport transport;
    public final Listener listener;

    public LoopbackBroker(SocketKind sockets, long maxIdleMillis) {
        this(sockets, maxIdleMillis, ROOMY);
    }

    public LoopbackBroker(SocketKind sockets, long maxIdleMillis, NetworkConfig.Stalls stalls) {
        transport = new NettyTransport(config(THREAD_PREFIX, maxIdleMillis, stalls), sockets, allocator);
        listener = transport.bind(ANY_PORT, false);
        listener.accept(ServerSecurity.NONE, peer -> session);
    }

    public static NetworkConfig config(String threadPrefix) {
        return config(threadPrefix, 60_000, ROOMY);
    }

    private static NetworkConfig config(String threadPrefix, long maxIdleMillis, NetworkConfig.Stalls stalls) {
        return NetworkConfig.builder()
                .threadPrefix(threadPrefix)
                .loops(2)
                .maxRequestBytes(100 << 20)
                .sendBufferBytes(65_536)
                .receiveBufferBytes(NetworkConfig.SYSTEM_DEFAULT)
                .backlog(50)
                .maxIdleMillis(maxIdleMillis)
                .maxRequestsInFlight(MAX_REQUESTS)
                .maxBytesInFlight(8 << 20)
                .stalls(stalls)
                .build();
    }

    public static Stream<SocketKind> socketKinds() {
        return Stream.of(SocketKind.best(), SocketKind.NIO).distinct();
    }

    public static void awaitThat(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    /** Opens another port, with the same session. */
    public int listen(ServerSecurity security) {
        Listener secured = transport.bind(new Endpoint("SECURED", ANY_PORT.address(), security.protocol()), false);
        secured.accept(security, peer -> session);
        return secured.port();
    }

    public RawClient client() throws IOException {
        return new RawClient(listener.port());
    }

    public void awaitHandled(int count) {
        awaitThat(() -> session.handled.size() >= count);
    }

    public void awaitClosed(boolean aborted) {
        awaitThat(() -> !session.aborts.isEmpty());
        assertThat(session.aborts).containsExactly(aborted);
    }

    public long memoryInUse() {
        return allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
    }

    @Override
    public void close() {
        transport.close();
        assertThat(memoryInUse()).as("bytes leaked").isZero();
        awaitThat(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith(THREAD_PREFIX)));
    }
}
