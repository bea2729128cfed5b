package io.rookery.network.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.rookery.network.pipeline.ConnectionChannel;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.Connector;
import io.rookery.network.tls.TlsContext;
import io.rookery.protocol.Address;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Opens sockets to one address. Its name is looked up afresh each time, and off the loop.
 *
 * @param bootstrap brings the loop and the kind of socket
 */
record NettyConnector(
        Bootstrap bootstrap,
        ByteBufAllocator allocator,
        ConnectionLoop loop,
        Executor resolver,
        Address address,
        Optional<Supplier<TlsContext>> tls)
        implements Connector {
    @Override
    public ConnectionChannel connect(Receiver receiver) throws IOException {
        MemoryBudget.Account unlimited = MemoryBudget.unlimited().open(loop, receiver::broken);
        var reader = new FrameReader(allocator, Integer.MAX_VALUE, unlimited, receiver::receive);
        ChannelFuture registered = bootstrap
                .clone()
                .option(ChannelOption.ALLOCATOR, allocator)
                .option(ChannelOption.RECVBUF_ALLOCATOR, reader)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .handler(new ResponseHandler(reader, receiver))
                .register();
        if (registered.cause() != null) {
            throw new IOException("Cannot open a socket to " + address, registered.cause());
        }
        tls.ifPresent(context -> NettyTls.connect(registered.channel(), context.get(), address, resolver));
        resolver.execute(() -> {
            var resolved = new InetSocketAddress(address.host(), address.port());
            loop.execute(() -> connect(registered.channel(), resolved, receiver));
        });
        return new FrameWriter(registered.channel());
    }

    private static void connect(Channel channel, InetSocketAddress resolved, Receiver receiver) {
        if (resolved.isUnresolved()) {
            receiver.broken(new UnknownHostException("the host name is unknown"));
            return;
        }
        channel.connect(resolved).addListener(connected -> {
            if (!connected.isSuccess()) {
                receiver.broken(connected.cause());
            }
        });
    }

    private static final class ResponseHandler extends ChannelInboundHandlerAdapter {
        private final FrameReader reader;
        private final Receiver receiver;

        ResponseHandler(FrameReader reader, Receiver receiver) {
            this.reader = reader;
            this.receiver = receiver;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            context.flush();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            reader.read((ByteBuf) bytes);
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            reader.close();
            receiver.broken(new EOFException("the other end closed it"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            receiver.broken(failure);
        }
    }
}
