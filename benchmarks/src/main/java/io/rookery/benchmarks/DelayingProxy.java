package io.rookery.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/** Stands for the distance to an S3 server: it holds each HTTP request back before it passes it on, over loopback. */
public final class DelayingProxy {
    private DelayingProxy() {}

    /** The arguments are its own port, the server's, and the milliseconds. */
    public static void main(String[] arguments) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var target = new InetSocketAddress(loopback, Integer.parseInt(arguments[1]));
        long millis = Long.parseLong(arguments[2]);
        try (var listener =
                ServerSocketChannel.open().bind(new InetSocketAddress(loopback, Integer.parseInt(arguments[0])))) {
            while (listener.isOpen()) {
                SocketChannel client = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
                SocketChannel server = SocketChannel.open(target).setOption(StandardSocketOptions.TCP_NODELAY, true);
                // The first bytes after an answer begin a request.
                var answered = new AtomicBoolean(true);
                pump(client, server, () -> answered.getAndSet(false) ? millis : 0);
                pump(server, client, () -> {
                    answered.set(true);
                    return 0;
                });
            }
        }
    }

    private static void pump(SocketChannel from, SocketChannel to, LongSupplier delayMillis) {
        new Thread(() -> {
                    ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 18);
                    try (from;
                            to) {
                        while (from.read(bytes.clear()) >= 0) {
                            TimeUnit.MILLISECONDS.sleep(delayMillis.getAsLong());
                            to.write(bytes.flip());
                        }
                    } catch (IOException | InterruptedException closed) {
                        // One side has hung up, and the other now hears of it.
                    }
                })
                .start();
    }
}
