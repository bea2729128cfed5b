package io.rookery.network.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.rookery.network.ClientSecurity;
import io.rookery.network.ConnectionLimits;
import io.rookery.network.Listener;
import io.rookery.network.NetworkConfig;
import io.rookery.network.Transport;
import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import io.rookery.network.login.LoginConnector;
import io.rookery.network.pipeline.ClientPipeline;
import io.rookery.network.pipeline.Connector;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Stages;
import io.rookery.runtime.SystemClock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Real sockets. Binding and closing wait for the loops, so neither may be called on one. */
public final class NettyTransport implements Transport {
    private static final int CLOSE_SECONDS = 10;
    private static final int IDLE_SECONDS = 60;

    private final NetworkConfig config;
    private final SocketKind sockets;
    private final ServerContext serverContext;
    private final ByteBufAllocator allocator;
    private final List<EventLoopGroup> groups = new CopyOnWriteArrayList<>();
    private final EventLoopGroup shared;
    // Apart from the loops, so that it can turn clients away while one of those hangs.
    private final EventLoopGroup acceptor;
    private final AtomicInteger hungLoops = new AtomicInteger();
    private final ExecutorService resolver;
    private final List<ExecutorService> loginPools = new CopyOnWriteArrayList<>();
    private final List<NettyListener> listeners = new CopyOnWriteArrayList<>();
    private final Set<RequestChannel> channels = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public NettyTransport(NetworkConfig config) {
        // A pool of its own would hold its memory after the close, until the collector came by.
        this(config, SocketKind.best(), PooledByteBufAllocator.DEFAULT);
    }

    NettyTransport(NetworkConfig config, SocketKind sockets, ByteBufAllocator allocator) {
        this.config = config;
        this.sockets = sockets;
        this.serverContext = ServerContext.of(config.stalls(), new SystemClock()::monotonicMillis);
        this.allocator = allocator;
        shared = newGroup("network", config.loops());
        acceptor = newGroup("acceptor", 1);
        resolver = Executors.newCachedThreadPool(threads("resolver"));
    }

    /** Loads the native library and the allocator ahead of the first transport. */
    public static void load() {
        SocketKind.best();
        PooledByteBufAllocator.DEFAULT.metric();
    }

    @Override
    public Listener bind(Endpoint endpoint, boolean controlPlane) {
        var bootstrap = new ServerBootstrap()
                .group(acceptor, controlPlane ? newGroup("control-plane", 1) : shared)
                .channelFactory(sockets.listening())
                .childOption(ChannelOption.ALLOCATOR, allocator);
        // It has no threads until a login, so a bind that fails leaves nothing behind.
        ExecutorService logins = newLoginPool();
        var listener = new NettyListener(bootstrap, endpoint, config, serverContext, logins, () -> hungLoops.get() > 0);
        loginPools.add(logins);
        listeners.add(listener);
        return listener;
    }

    @Override
    public void limitAddresses(Map<String, Integer> rates, int otherwise) {
        serverContext.rates().limitAddresses(rates, otherwise);
        if (!rates.isEmpty() && !closed) {
            resolver.execute(() -> serverContext.rates().refine(rates, NettyAddresses.lookUp(rates)));
        }
    }

    @Override
    public void limit(ConnectionLimits limits) {
        serverContext.rates().limit(limits.rates());
        serverContext.quotas().limit(limits, NettyAddresses.literal(limits.byAddress()));
        if (!limits.byAddress().isEmpty() && !closed) {
            resolver.execute(() -> serverContext.quotas().refine(limits, NettyAddresses.lookUp(limits.byAddress())));
        }
    }

    @Override
    public RequestChannel connect(Address address, ClientSecurity security, String clientId, int timeoutMillis) {
        var loop = new NettyLoop(shared.next());
        Bootstrap bootstrap = new Bootstrap().group(loop.eventLoop()).channelFactory(sockets.connecting());
        var target = new ClientPipeline.Target(address, clientId, timeoutMillis);
        // The broker's own logins may wait for a KDC, and must not queue behind its clients', so they go with the
        // lookups.
        Connector connector = new NettyConnector(bootstrap, allocator, loop, resolver, address, security.tls());
        if (security.login().isPresent()) {
            connector = new LoginConnector(connector, security.login().get(), target, loop, resolver);
        }
        var channel = new ClientPipeline(target, loop, connector, channels::remove);
        channels.add(channel);
        if (closed) {
            channel.close();
        }
        return channel;
    }

    @Override
    public CompletionStage<WebResponse> fetch(WebRequest request) {
        return new UrlFetch(request).start(resolver, new NettyLoop(shared.next()));
    }

    @Override
    public void breakAcceptedConnections() {
        for (EventExecutor loop : shared) {
            hungLoops.incrementAndGet();
            loop.execute(hungLoops::decrementAndGet);
        }
        listeners.forEach(NettyListener::breakConnections);
    }

    @Override
    public void close() {
        closed = true;
        channels.forEach(RequestChannel::close);
        Stages.all(listeners.stream().map(Listener::close).toList())
                .toCompletableFuture()
                .join();
        groups.forEach(group -> group.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS));
        groups.forEach(group -> group.terminationFuture().awaitUninterruptibly());
        // A lookup cannot be interrupted, so one that hangs is left to end by itself.
        resolver.shutdownNow();
        loginPools.forEach(ExecutorService::shutdownNow);
    }

    private EventLoopGroup newGroup(String name, int loops) {
        var group = new MultiThreadIoEventLoopGroup(loops, threads(name), sockets.handlers());
        groups.add(group);
        return group;
    }

    // Apart from the broker's workers and fewer than the loops, so that a storm of logins starves neither; and one
    // listener's own, so that other brokers do not queue behind it.
    private ExecutorService newLoginPool() {
        int size = Math.max(1, config.loops() / 2);
        var pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads("login"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private ThreadFactory threads(String name) {
        return new DefaultThreadFactory(config.threadPrefix() + "-" + name, true);
    }
}
