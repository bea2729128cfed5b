package io.rookery.registry.embedded;

import io.rookery.protocol.Address;
import io.rookery.runtime.StartupException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A single ZooKeeper server on a free loopback port, whose clients live and die with it. */
public final class EmbeddedZooKeeper implements AutoCloseable {
    private static final int TICK_MILLIS = 200;
    private static final int LONGEST_SESSION_MILLIS = 600_000;
    private static final int ANY_NUMBER_OF_CONNECTIONS = 0;

    private final ZooKeeperServer server;
    private final ServerCnxnFactory connections = new NIOServerCnxnFactory();

    private EmbeddedZooKeeper(File directory) throws IOException {
        server = new PurgingServer(directory, TICK_MILLIS);
        server.setMaxSessionTimeout(LONGEST_SESSION_MILLIS);
    }

    /** Starts with the znodes that the directory holds. The caller sees to it that no other server is using it. */
    public static EmbeddedZooKeeper start(Path directory) {
        try {
            var zooKeeper = new EmbeddedZooKeeper(directory.toFile());
            try {
                zooKeeper.serve();
            } catch (IOException | InterruptedException | RuntimeException e) {
                zooKeeper.close();
                throw e;
            }
            return zooKeeper;
        } catch (IOException e) {
            throw new StartupException("Cannot start ZooKeeper in " + directory + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StartupException("The start of ZooKeeper was interrupted.", e);
        }
    }

    public String connectString() {
        return new Address(InetAddress.getLoopbackAddress().getHostAddress(), connections.getLocalPort()).toString();
    }

    @Override
    public void close() {
        connections.shutdown();
        try {
            server.getTxnLogFactory().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve() throws IOException, InterruptedException {
        connections.configure(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), ANY_NUMBER_OF_CONNECTIONS);
        connections.startup(server);
        // The owners of these sessions died with the last server, and their ephemeral nodes would keep their
        // successors waiting. Requests are applied in order, so no new client can see those nodes.
        List.copyOf(server.getZKDatabase().getSessionWithTimeOuts().keySet()).forEach(server::expire);
    }
}
