package io.rookery.broker;

import static java.util.Objects.requireNonNull;

import io.rookery.broker.settings.BrokerSettings;
import io.rookery.network.Listener;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.runtime.Stages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** A broker's bound listeners. */
final class Ports {
    private final Map<String, Listener> listeners = new LinkedHashMap<>();
    private final List<Endpoint> advertised;

    Ports(BrokerSettings settings, World world) {
        for (Endpoint endpoint : settings.listeners()) {
            boolean controlPlane = settings.controlPlaneListener().equals(Optional.of(endpoint.listener()));
            listeners.put(endpoint.listener(), world.transport().bind(endpoint, controlPlane));
        }
        advertised = settings.advertisedListeners().stream()
                .map(endpoint -> fillIn(endpoint, world))
                .toList();
    }

    List<Endpoint> advertised() {
        return advertised;
    }

    void accept(Function<String, ServerSecurity> security, Supplier<Session> sessions) {
        listeners.forEach((name, listener) -> listener.accept(security.apply(name), peer -> sessions.get()));
    }

    CompletionStage<?> close() {
        return Stages.all(listeners.values().stream().map(Listener::close).toList());
    }

    private Endpoint fillIn(Endpoint endpoint, World world) {
        Address given = endpoint.address();
        String host = given.host().isEmpty() ? world.hostName().get() : given.host();
        int port = given.port() == 0
                ? requireNonNull(listeners.get(endpoint.listener())).port()
                : given.port();
        return new Endpoint(endpoint.listener(), new Address(host, port), endpoint.protocol());
    }
}
