package io.rookery.broker.embedded;

import static java.util.Objects.requireNonNull;

import io.rookery.broker.BrokerServer;
import io.rookery.protocol.Address;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One broker of a {@link LocalCluster}. It keeps its port and its data through stops and starts. */
public final class LocalBroker {
    private static final Logger LOG = LoggerFactory.getLogger(LocalBroker.class);

    private final IntFunction<BrokerSettings> settingsOnPort;
    private final CompletableFuture<String> halted = new CompletableFuture<>();
    private volatile Address address;
    private @Nullable BrokerServer server;
    private @Nullable Socket placeholder;

    LocalBroker(Address address, IntFunction<BrokerSettings> settingsOnPort) {
        this.address = address;
        this.settingsOnPort = settingsOnPort;
    }

    public synchronized boolean isRunning() {
        return server != null;
    }

    /** Returns once the broker, which must not be running, serves. */
    public synchronized void start() {
        BrokerSettings settings = settingsOnPort.apply(address.port());
        releasePort();
        server = BrokerServer.start(settings);
        address = server.endpoints().get(0).address();
        server.halted().thenAccept(halted::complete);
    }

    /** Ends the running broker in one of the ways that {@link BrokerServer} has. */
    public synchronized void end(Consumer<BrokerServer> ending) {
        BrokerServer running = requireNonNull(server);
        server = null;
        ending.accept(running);
        holdPort();
    }

    /** A client's connection to the running broker. */
    public synchronized RequestChannel connect(String clientId, int timeoutMillis) {
        return requireNonNull(server).connect(clientId, timeoutMillis);
    }

    Address address() {
        return address;
    }

    CompletionStage<String> halted() {
        return halted;
    }

    synchronized void close() {
        releasePort();
        BrokerServer running = server;
        server = null;
        if (running != null) {
            // There is nobody left to hand a partition to.
            running.closeWithoutHandover();
        }
    }

    // A socket that is bound but does not listen refuses clients, and keeps the system from handing out the port.
    private void holdPort() {
        placeholder = new Socket();
        try {
            placeholder.setReuseAddress(true);
            placeholder.bind(new InetSocketAddress(address.host(), address.port()));
        } catch (IOException taken) {
            LOG.warn("Could not keep {} for the broker's next start: {}", address, taken.toString());
        }
    }

    private void releasePort() {
        try {
            if (placeholder != null) {
                placeholder.close();
                placeholder = null;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
