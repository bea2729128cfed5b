package io.rookery.registry.curator;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Stands between a client and a ZooKeeper on loopback, and breaks their connection when told to. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile Predicate<byte[]> breaksOn = request -> false;

    Relay(int serverPort) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                var server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                sockets.add(client);
                sockets.add(server);
                connections.incrementAndGet();
                threads.submit(() -> pass(client, server, request -> breaksOn.test(request)));
                threads.submit(() -> pass(server, client, reply -> false));
            }
        });
    }

    /** The address twice, as a client pauses before it tries the same entry again. */
    String connectString() {
        return "127.0.0.1:%1$d,127.0.0.1:%1$d".formatted(listener.getLocalPort());
    }

    int connections() {
        return connections.get();
    }

    /** A request that matches is dropped with its connection. */
    void breakOn(Predicate<byte[]> request) {
        breaksOn = request;
    }

    void breakNow() throws IOException {
        for (Socket socket = sockets.poll(); socket != null; socket = sockets.poll()) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        breakNow();
        threads.shutdownNow();
    }

    private static Void pass(Socket from, Socket to, Predicate<byte[]> fatal) throws IOException {
        try (from;
                to) {
            var in = new DataInputStream(from.getInputStream());
            while (true) {
                byte[] frame = in.readNBytes(in.readInt());
                if (fatal.test(frame)) {
                    return null;
                }
                to.getOutputStream()
                        .write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                                .putInt(frame.length)
                                .put(frame)
                                .array());
            }
        }
    }
}
