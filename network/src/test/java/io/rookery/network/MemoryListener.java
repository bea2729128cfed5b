package io.rookery.network;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.network.login.AuthenticatingSession;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.Connector;
import io.rookery.network.pipeline.DisconnectLog;
import io.rookery.network.pipeline.ServerPipeline;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.runtime.Stages;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bound address on a {@link MemoryNetwork}. */
final class MemoryListener implements Listener {
    private static final ServerPipeline.InFlightLimits CAPS = new ServerPipeline.InFlightLimits(64, 8 << 20);

    private final DisconnectLog log = new DisconnectLog(() -> 0);
    private final MemoryNetwork network;
    private final String node;
    private final Endpoint endpoint;
    private final Supplier<ConnectionLoop> loops;
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Executor workers;
    private ServerSecurity security = ServerSecurity.NONE;
    private @Nullable Function<Peer, Session> sessions;

    MemoryListener(
            MemoryNetwork network, String node, Endpoint endpoint, Supplier<ConnectionLoop> loops, Executor workers) {
        this.workers = workers;
        this.network = network;
        this.node = node;
        this.endpoint = endpoint;
        this.loops = loops;
    }

    String node() {
        return node;
    }

    void admit(MemorySocket client) {
        var connection = new Connection(client.node(), loops.get());
        connections.add(connection);
        connection.socket.join(client);
        if (sessions != null) {
            connection.socket.deliverTo(connection);
        }
    }

    @Override
    public int port() {
        return endpoint.address().port();
    }

    @Override
    public void accept(ServerSecurity security, Function<Peer, Session> sessions) {
        assertThat(security.tls()).as("simulated listeners have no TLS").isEmpty();
        this.security = security;
        this.sessions = sessions;
        connections.forEach(connection -> connection.socket.deliverTo(connection));
    }

    @Override
    public CompletionStage<Void> close() {
        network.unbind(endpoint.address(), this);
        return abortConnections();
    }

    CompletionStage<Void> abortConnections() {
        return Stages.all(
                        List.copyOf(connections).stream().map(Connection::abort).toList())
                .thenAccept(finished -> {});
    }

    private final class Connection implements Connector.Receiver, AuthenticatingSession.ConnectionControl {
        private final Peer peer;
        private final MemorySocket socket;
        private final ConnectionLoop loop;
        private @Nullable ServerPipeline pipeline;
        private @Nullable AuthenticatingSession authentication;

        Connection(String host, ConnectionLoop loop) {
            this.loop = loop;
            peer = new Peer(endpoint.listener(), host, loop);
            socket = new MemorySocket(network, node, loop, closed -> {});
        }

        @Override
        public void receive(ByteBuf frame) {
            ServerPipeline open = pipeline();
            if (authentication == null || authentication.passes(frame)) {
                open.receive(frame, open.repliesSent());
            }
            open.flush();
        }

        @Override
        public void limitFrames(int maxBytes, boolean bare) {
            assertThat(bare).as("simulated logins travel in requests").isFalse();
        }

        @Override
        public void sendBare(Bytes token) {
            throw new AssertionError("simulated logins travel in requests");
        }

        @Override
        public void close(String reason) {
            pipeline().fail(new MalformedMessageException(reason));
        }

        @Override
        public void broken(Throwable cause) {
            pipeline().peerClosed();
        }

        // The socket closes at once, so that the peer hears of it even if this process runs no more tasks.
        CompletionStage<Void> abort() {
            socket.close();
            return CompletableFuture.runAsync(
                    () -> Optional.ofNullable(pipeline).ifPresent(ServerPipeline::abort), peer.loop());
        }

        private ServerPipeline pipeline() {
            if (pipeline == null) {
                Session session = requireNonNull(sessions).apply(peer);
                if (security.logins().isPresent()) {
                    authentication = new AuthenticatingSession(security, peer, loop, workers, session, this);
                    session = authentication;
                }
                pipeline = new ServerPipeline(peer, session, socket, CAPS, log, () -> connections.remove(this));
            }
            return pipeline;
        }
    }
}
