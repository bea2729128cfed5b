package io.rookery.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.login.LoginConnector;
import io.rookery.network.pipeline.ClientPipeline;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.Connector;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One process on a {@link MemoryNetwork}. */
final class MemoryTransport implements Transport {
    private static final int LOOPS = 2;

    private record Lane(Executor lane, Scheduler scheduler, Clock clock) implements ConnectionLoop {
        @Override
        public boolean offer(Runnable task) {
            lane.execute(task);
            return true;
        }

        @Override
        public Timer after(long delayMillis, Runnable task) {
            var cancelled = new AtomicBoolean();
            Timer timer = scheduler.after(
                    delayMillis,
                    () -> execute(() -> {
                        if (!cancelled.get()) {
                            task.run();
                        }
                    }));
            return () -> {
                cancelled.set(true);
                timer.cancel();
            };
        }

        @Override
        public long monotonicMillis() {
            return clock.monotonicMillis();
        }
    }

    private final MemoryNetwork network;
    private final String node;
    private final Scheduler scheduler;
    private final Supplier<ConnectionLoop> newLoop;
    private final List<ConnectionLoop> loops;
    private final List<MemoryListener> listeners = new ArrayList<>();
    private final Set<RequestChannel> channels = new LinkedHashSet<>();
    private final Set<MemorySocket> dialled = new LinkedHashSet<>();
    private int turn;
    private boolean closed;

    MemoryTransport(MemoryNetwork network, String node, Scheduler scheduler, Clock clock) {
        this.network = network;
        this.node = node;
        this.scheduler = scheduler;
        newLoop = () -> new Lane(scheduler.lane("network"), scheduler, clock);
        loops = Stream.generate(newLoop).limit(LOOPS).toList();
    }

    @Override
    public Listener bind(Endpoint endpoint, boolean controlPlane) {
        Address address = network.freeAddress(endpoint.address(), node);
        ConnectionLoop own = newLoop.get();
        var listener = new MemoryListener(
                network,
                node,
                new Endpoint(endpoint.listener(), address, endpoint.protocol()),
                controlPlane ? () -> own : this::nextLoop,
                scheduler.workers());
        network.bind(address, listener);
        listeners.add(listener);
        return listener;
    }

    @Override
    public void limitAddresses(Map<String, Integer> rates, int otherwise) {}

    @Override
    public void limit(ConnectionLimits limits) {
        // Simulated sockets use no files, and are not counted.
    }

    @Override
    public RequestChannel connect(Address address, ClientSecurity security, String clientId, int timeoutMillis) {
        assertThat(security.tls()).as("simulated connections have no TLS").isEmpty();
        ConnectionLoop loop = nextLoop();
        Connector connector = receiver -> {
            var socket = new MemorySocket(network, node, loop, dialled::remove);
            dialled.add(socket);
            socket.deliverTo(receiver);
            network.connect(socket, address);
            return socket;
        };
        var target = new ClientPipeline.Target(address, clientId, timeoutMillis);
        Connector secured = security.login()
                .<Connector>map(login -> new LoginConnector(connector, login, target, loop, scheduler.workers()))
                .orElse(connector);
        var channel = new ClientPipeline(target, loop, secured, channels::remove);
        channels.add(channel);
        if (closed) {
            channel.close();
        }
        return channel;
    }

    @Override
    public CompletionStage<WebResponse> fetch(WebRequest request) {
        var response = new CompletableFuture<WebResponse>();
        scheduler.workers().execute(() -> {
            String host = request.address().getHost();
            Optional<Function<WebRequest, WebResponse>> server = network.webServer(host);
            if (!network.carries(node, host) || !network.carries(host, node)) {
                scheduler.after(
                        request.connectMillis(),
                        () -> response.completeExceptionally(new IOException("Connect timed out")));
            } else if (server.isPresent()) {
                response.complete(server.get().apply(request));
            } else {
                response.completeExceptionally(new IOException("Connection refused"));
            }
        });
        return response;
    }

    @Override
    public void breakAcceptedConnections() {
        listeners.forEach(MemoryListener::abortConnections);
    }

    @Override
    public void close() {
        closed = true;
        listeners.forEach(Listener::close);
        List.copyOf(channels).forEach(RequestChannel::close);
        List.copyOf(dialled).forEach(MemorySocket::close);
    }

    private ConnectionLoop nextLoop() {
        return loops.get(turn++ % LOOPS);
    }
}
