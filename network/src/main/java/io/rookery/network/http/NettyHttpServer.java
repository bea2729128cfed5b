package io.rookery.network.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.rookery.network.netty.SocketKind;
import io.rookery.protocol.Address;
import io.rookery.runtime.StartupException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An HTTP listener. It has a thread of its own, so it and the Kafka listeners never wait for each other. */
public final class NettyHttpServer implements AutoCloseable {
    // A query can hold a group's name, with three characters for each of its bytes.
    private static final int MAX_LINE_BYTES = 16 << 10;
    private static final int CLOSE_SECONDS = 10;

    private final EventLoopGroup loop;
    private final Address address;

    /**
     * Serves from now on. An address that cannot be bound is a {@link StartupException}.
     *
     * @param otherHosts what a request may call the listener, besides loopback and its own host. With none, a listener
     *     that is not on loopback takes any name
     */
    public NettyHttpServer(Address wanted, List<String> otherHosts, String threadName, HttpHandler httpHandler) {
        InetSocketAddress local = wanted.host().isEmpty()
                ? new InetSocketAddress(wanted.port())
                : new InetSocketAddress(wanted.host(), wanted.port());
        boolean onLoopback = !local.isUnresolved() && local.getAddress().isLoopbackAddress();
        Predicate<String> hosts = onLoopback || !otherHosts.isEmpty()
                ? new AllowedHosts(Stream.concat(Stream.of(wanted.host()), otherHosts.stream())
                        .toList())
                : any -> true;
        var bodyBytes = new AtomicLong();
        SocketKind sockets = SocketKind.best();
        loop = new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory(threadName, true), sockets.handlers());
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(sockets.listening())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel accepted) {
                        accepted.pipeline()
                                .addLast(
                                        new NettyOptionalTls(httpHandler::tls),
                                        new HttpServerCodec(
                                                new HttpDecoderConfig().setMaxInitialLineLength(MAX_LINE_BYTES)),
                                        new HttpServerKeepAliveHandler(),
                                        new NettyHttpBodyBudget(bodyBytes),
                                        new HttpObjectAggregator(NettyHttpBodyBudget.MAX_BODY_BYTES),
                                        new NettyHttpExchange(httpHandler, hosts));
                    }
                })
                .bind(local)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw new StartupException(
                    "Cannot serve HTTP on %s: %s. Stop whatever uses the port, or choose another address."
                            .formatted(
                                    wanted,
                                    Objects.requireNonNullElse(bound.cause().getMessage(), "the host name is unknown")),
                    bound.cause());
        }
        address =
                new Address(wanted.host(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
    }

    /** With the port that was bound. */
    public Address address() {
        return address;
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
