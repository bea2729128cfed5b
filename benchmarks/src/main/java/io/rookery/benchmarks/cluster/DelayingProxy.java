package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/** Stands for the distance to an S3 server: it holds each HTTP request back before it passes it on, over loopback. */
final class DelayingProxy implements AutoCloseable {
    private final ServerSocketChannel listener;
    private final int serverPort;
    private final long millis;

    DelayingProxy(int serverPort, long millis) throws IOException {
        this.serverPort = serverPort;
        this.millis = millis;
        listener = ServerSocketChannel.open().bind(Loopback.socketAddress(0));
        new Thread(this::accept).start();
    }

    int port() {
        return listener.socket().getLocalPort();
    }

    /** Open connections end with their server. */
    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() {
        try (listener) {
            while (listener.isOpen()) {
                SocketChannel client = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
                SocketChannel server = SocketChannel.open(Loopback.socketAddress(serverPort))
                        .setOption(StandardSocketOptions.TCP_NODELAY, true);
                // The first bytes after an answer begin a request.
                var answered = new AtomicBoolean(true);
                pump(client, server, () -> answered.getAndSet(false) ? millis : 0);
                pump(server, client, () -> {
                    answered.set(true);
                    return 0;
                });
            }
        } catch (IOException closed) {
            // The proxy or its server has ended, and clients are refused from now on.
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
