package io.rookery.network.netty;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.rookery.network.Listener;
import io.rookery.network.NetworkConfig;
import io.rookery.network.Peer;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A listening socket and the connections that it has accepted. */
final class NettyListener implements Listener {
    private final Endpoint endpoint;
    private final NetworkConfig config;
    private final ServerContext serverContext;
    private final Executor logins;
    private final BooleanSupplier loopsHang;
    private final Channel channel;
    private final int port;
    private final Map<ServerConnection, SocketChannel> connections = new HashMap<>();
    // Accepted, and waiting for their loops to take them up.
    private final Set<SocketChannel> arriving = new HashSet<>();
    private @Nullable Function<Peer, Session> sessions;
    private ServerSecurity security = ServerSecurity.NONE;

    /** The bootstrap brings the loops, the kind of socket and the allocator. */
    NettyListener(
            ServerBootstrap bootstrap,
            Endpoint endpoint,
            NetworkConfig config,
            ServerContext serverContext,
            Executor logins,
            BooleanSupplier loopsHang) {
        this.logins = logins;
        this.loopsHang = loopsHang;
        this.endpoint = endpoint;
        this.serverContext = serverContext;
        this.config = config;
        ChannelFuture bound = configure(bootstrap).bind(localAddress()).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new StartupException(
                    "Cannot listen on %s: %s. Stop whatever uses the port, or change the listeners setting."
                            .formatted(endpoint, bound.cause().getMessage()),
                    bound.cause());
        }
        channel = bound.channel();
        port = ((InetSocketAddress) channel.localAddress()).getPort();
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public synchronized void accept(ServerSecurity security, Function<Peer, Session> sessions) {
        if (security.protocol() != endpoint.protocol()) {
            throw new IllegalArgumentException(endpoint + " cannot be served as " + security.protocol());
        }
        if (channel.isOpen()) {
            this.security = security;
            this.sessions = sessions;
            channel.config().setAutoRead(true);
        }
    }

    @Override
    public CompletionStage<Void> close() {
        var unbound = new CompletableFuture<Void>();
        if (channel.isOpen()) {
            // NIO lets go of the port only in its next select, which a scheduled task comes after.
            channel.close()
                    .addListener(closed ->
                            channel.eventLoop().schedule(() -> unbound.complete(null), 0, TimeUnit.MILLISECONDS));
        } else {
            unbound.complete(null);
        }
        // Sockets that were accepted just before the port closed are among the connections by now, or are turned away.
        return unbound.thenCompose(done -> Stages.all(
                        stopServing().stream().map(ServerConnection::abort).toList()))
                .thenAccept(finished -> {});
    }

    private synchronized List<ServerConnection> stopServing() {
        sessions = null;
        return List.copyOf(connections.keySet());
    }

    synchronized void breakConnections() {
        connections.values().forEach(SocketKind::shutDown);
        arriving.forEach(SocketKind::shutDown);
    }

    /** A Java client waits for a broker that has taken its connection, and asks no other for the new leaders. */
    private synchronized boolean admit(SocketChannel accepted) {
        if (loopsHang.getAsBoolean()) {
            accepted.unsafe().closeForcibly();
            return false;
        }
        InetSocketAddress remote = accepted.remoteAddress();
        if (remote != null && !serverContext.rates().admits(remote.getAddress().getHostAddress())) {
            var peer = new Peer(endpoint.listener(), remote.getAddress().getHostAddress(), channel.eventLoop());
            serverContext
                    .log()
                    .tell(
                            peer,
                            "that address connects too often. Reuse connections, or raise its connection_creation_rate");
            accepted.unsafe().closeForcibly();
            return false;
        }
        pause(serverContext.rates().pauseAfter(endpoint.listener()));
        arriving.add(accepted);
        return true;
    }

    /** Further connections wait in the socket's backlog. */
    private void pause(long millis) {
        if (millis > 0) {
            channel.config().setAutoRead(false);
            channel.eventLoop().schedule(() -> channel.config().setAutoRead(true), millis, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void serve(SocketChannel accepted) {
        arriving.remove(accepted);
        var loop = new NettyLoop(accepted.eventLoop());
        var peer = new Peer(
                endpoint.listener(), accepted.remoteAddress().getAddress().getHostAddress(), loop);
        ConnectionQuotas.Slot slot =
                serverContext.quotas().admit(peer, accepted::close).orElse(null);
        if (slot != null) {
            accepted.closeFuture().addListener(closed -> slot.leave());
        }
        if (slot == null || sessions == null) {
            accepted.close();
            return;
        }
        Session session =
                slot.isInReserve() ? new ReservedSlotSession(sessions.apply(peer), slot) : sessions.apply(peer);
        var connection = new ServerConnection(accepted, peer, session, config, serverContext, security, logins);
        accepted.pipeline().addLast(connection);
        connections.put(connection, accepted);
        connection.finished().thenRun(() -> forget(connection));
    }

    private synchronized void forget(ServerConnection connection) {
        connections.remove(connection);
    }

    private ServerBootstrap configure(ServerBootstrap bootstrap) {
        if (config.receiveBufferBytes() != NetworkConfig.SYSTEM_DEFAULT) {
            // Accepted sockets inherit it; set any later, it would miss the handshake that fixes the window's scale.
            bootstrap.option(ChannelOption.SO_RCVBUF, config.receiveBufferBytes());
        }
        if (config.sendBufferBytes() != NetworkConfig.SYSTEM_DEFAULT) {
            bootstrap.childOption(ChannelOption.SO_SNDBUF, config.sendBufferBytes());
        }
        return bootstrap
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.SO_BACKLOG, config.backlog())
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .handler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object accepted) {
                        if (admit((SocketChannel) accepted)) {
                            context.fireChannelRead(accepted);
                        }
                    }
                })
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel accepted) {
                        serve(accepted);
                    }
                });
    }

    private InetSocketAddress localAddress() {
        Address address = endpoint.address();
        var local = address.host().isEmpty()
                ? new InetSocketAddress(address.port())
                : new InetSocketAddress(address.host(), address.port());
        if (local.isUnresolved()) {
            throw new StartupException(
                    "Cannot listen on %s: the host name is unknown. Change the listeners setting.".formatted(endpoint));
        }
        return local;
    }
}
