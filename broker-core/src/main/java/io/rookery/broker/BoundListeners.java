package io.rookery.broker;

import static java.util.Objects.requireNonNull;

import io.rookery.network.Listener;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's bound listeners. Binding waits for an event loop, so it must not be done on one. */
final class BoundListeners {
    private static final Logger LOG = LoggerFactory.getLogger(BoundListeners.class);
    private static final Set<String> EVERY_INTERFACE = Set.of("", "0.0.0.0", "::");

    /**
     * One listener's socket.
     *
     * @param wanted as the settings have it
     * @param bound the file's, where the wanted one could not be bound
     */
    private record Port(Endpoint wanted, Endpoint bound, Listener listener) {}

    private final Map<String, Port> ports = new LinkedHashMap<>();
    // So that a listener on port 0 keeps its port when it is opened again.
    private final Map<Endpoint, Integer> formerPorts = new HashMap<>();
    private final Platform platform;
    private volatile List<Endpoint> advertised = List.of();
    private boolean closed;

    /** Binds the listeners that the broker cannot start without. */
    BoundListeners(BrokerSettings settings, Platform platform) {
        this.platform = platform;
        settings.listeners().stream().filter(settings::isRequired).forEach(endpoint -> bind(settings, endpoint));
        advertise(settings);
    }

    List<Endpoint> advertised() {
        return advertised;
    }

    /** As the settings had them when they were bound. */
    synchronized List<Endpoint> wanted() {
        return ports.values().stream().map(Port::wanted).toList();
    }

    synchronized List<Endpoint> bound() {
        return ports.values().stream().map(Port::bound).toList();
    }

    /** Binds the listener unless it is bound, and serves it. Throws a {@link StartupException} if it cannot. */
    synchronized void open(
            BrokerSettings settings, Endpoint endpoint, ServerSecurity security, Supplier<Session> sessions) {
        if (!closed) {
            Port port = Optional.ofNullable(ports.get(endpoint.listener())).orElseGet(() -> bind(settings, endpoint));
            port.listener().accept(security, peer -> sessions.get());
        }
    }

    /** Throws a {@link StartupException} if the address is not to be had. A port that this broker holds may be about to be free. */
    synchronized void tryBinding(Endpoint endpoint) {
        if (ports.values().stream()
                .noneMatch(port -> port.listener().port() == endpoint.address().port())) {
            platform.transport().bind(endpoint, false).close();
        }
    }

    /** Decides anew what clients are told. They are never sent to a listener that is closed. */
    synchronized List<Endpoint> advertise(BrokerSettings settings) {
        advertised = settings.advertisedListeners().stream()
                .flatMap(endpoint -> advertisement(settings, endpoint))
                .toList();
        return advertised;
    }

    /** Closes the listener and its connections. */
    synchronized CompletionStage<Void> close(Endpoint wanted) {
        Port port = requireNonNull(ports.remove(wanted.listener()));
        formerPorts.put(port.bound(), port.listener().port());
        return port.listener().close();
    }

    synchronized CompletionStage<?> close() {
        closed = true;
        return Stages.all(
                ports.values().stream().map(port -> port.listener().close()).toList());
    }

    private Port bind(BrokerSettings settings, Endpoint wanted) {
        Port port;
        try {
            port = new Port(wanted, wanted, listen(settings, wanted));
        } catch (StartupException refused) {
            Endpoint spare = spareFor(settings, wanted).orElseThrow(() -> refused);
            port = new Port(wanted, spare, listen(settings, spare));
            LOG.error(
                    "{} That address is stored in ZooKeeper, so the broker listens on the file's {}.",
                    refused.getMessage(),
                    spare);
        }
        ports.put(wanted.listener(), port);
        return port;
    }

    private Listener listen(BrokerSettings settings, Endpoint endpoint) {
        Integer former = formerPorts.remove(endpoint);
        Address address = former == null
                ? endpoint.address()
                : new Address(endpoint.address().host(), former);
        return platform.transport()
                .bind(
                        new Endpoint(endpoint.listener(), address, endpoint.protocol()),
                        settings.controlPlaneListener().equals(Optional.of(endpoint.listener())));
    }

    /** A broker that has moved must start, to have its stored address changed. It never listens more widely for that. */
    private static Optional<Endpoint> spareFor(BrokerSettings settings, Endpoint wanted) {
        return named(settings.withoutStored().listeners(), wanted)
                .filter(spare -> settings.joinsBrokers(wanted.listener()) && !spare.equals(wanted))
                .filter(spare -> spare.protocol() == wanted.protocol())
                .filter(spare -> !EVERY_INTERFACE.contains(spare.address().host())
                        || EVERY_INTERFACE.contains(wanted.address().host()))
                .findFirst();
    }

    private Stream<Endpoint> advertisement(BrokerSettings settings, Endpoint endpoint) {
        Port port = ports.get(endpoint.listener());
        if (port == null) {
            // Other brokers count on every registration having these.
            return named(advertised, endpoint).filter(earlier -> settings.joinsBrokers(earlier.listener()));
        }
        Stream<Endpoint> given = port.bound().equals(port.wanted())
                ? Stream.of(endpoint)
                : named(settings.withoutStored().advertisedListeners(), endpoint);
        return given.map(each -> fillIn(each, port.listener()));
    }

    private Endpoint fillIn(Endpoint endpoint, Listener listener) {
        Address given = endpoint.address();
        String host = given.host().isEmpty() ? platform.hostName().get() : given.host();
        int port = given.port() == 0 ? listener.port() : given.port();
        return new Endpoint(endpoint.listener(), new Address(host, port), endpoint.protocol());
    }

    private static Stream<Endpoint> named(List<Endpoint> endpoints, Endpoint like) {
        return endpoints.stream().filter(endpoint -> endpoint.listener().equals(like.listener()));
    }
}
