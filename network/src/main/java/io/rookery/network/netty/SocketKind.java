package io.rookery.network.netty;

import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;

/** How the operating system is asked for sockets. */
public enum SocketKind {
    EPOLL,
    NIO;

    public static SocketKind best() {
        return Epoll.isAvailable() ? EPOLL : NIO;
    }

    public IoHandlerFactory handlers() {
        return this == EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    }

    public ChannelFactory<ServerChannel> listening() {
        return () -> this == EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    ChannelFactory<SocketChannel> connecting() {
        return () -> this == EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }
}
