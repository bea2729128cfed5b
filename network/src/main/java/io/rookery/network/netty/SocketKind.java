package io.rookery.network.netty;

import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How the operating system is asked for sockets. */
public enum SocketKind {
    EPOLL,
    NIO;

    private static final Logger LOG = LoggerFactory.getLogger(SocketKind.class);

    public static SocketKind best() {
        return Epoll.isAvailable() ? EPOLL : NIO;
    }

    public IoHandlerFactory handlers() {
        return this == EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    }

    public ChannelFactory<ServerChannel> listening() {
        return () -> this == EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    /** Goes straight to the operating system, as all of Netty's own ways go through the channel's loop. */
    static void shutDown(SocketChannel channel) {
        try {
            if (channel instanceof UnixChannel unix) {
                ((io.netty.channel.unix.Socket) unix.fd()).shutdown(true, true);
            } else {
                ((java.nio.channels.SocketChannel) ((AbstractNioChannel.NioUnsafe) channel.unsafe()).ch())
                        .shutdownOutput()
                        .shutdownInput();
            }
        } catch (IOException | NotYetConnectedException ended) {
            LOG.debug("{} has ended already", channel, ended);
        }
    }

    ChannelFactory<SocketChannel> connecting() {
        return () -> this == EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }
}
