package io.rookery.settings;

import static io.rookery.runtime.Quoting.quote;

import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.runtime.StartupException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A broker's listeners, parsed and checked against each other. Names are in upper case. */
public record Listeners(
        List<Endpoint> bound, List<Endpoint> advertised, String interBroker, Optional<String> controlPlane) {
    static final ValueType<SecurityProtocol> PROTOCOL = ValueTypes.text()
            .map(Listeners::normalize)
            .where(
                    name -> Arrays.stream(SecurityProtocol.values())
                            .anyMatch(protocol -> protocol.name().equals(name)),
                    "one of PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL")
            .map(SecurityProtocol::valueOf);

    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]*)):(?<port>\\d{1,5})");
    /** Kafka also takes an IPv6 address without its brackets, and any other host within them. */
    private static final Pattern ENDPOINT =
            Pattern.compile("(?<name>[^:/]+)://(?:\\[(?<ipv6>[\\w:.%-]*)]|(?<host>[\\w:.%-]*)):0*(?<port>\\d{1,5})");

    private static final int HIGHEST_PORT = 65_535;

    public static final ValueType<Address> ADDRESS = ValueTypes.text()
            .map(HOST_AND_PORT::matcher)
            .where(Listeners::isWellFormed, "host:port, as in 127.0.0.1:8092")
            .map(Listeners::address);

    static Listeners of(ResolvedSettings values) {
        Map<String, SecurityProtocol> protocols = protocols(values.get(NetworkSettings.LISTENER_PROTOCOLS));
        List<Endpoint> bound = endpoints(NetworkSettings.LISTENERS, values, protocols);
        List<Endpoint> advertised = endpoints(NetworkSettings.ADVERTISED_LISTENERS, values, protocols);
        Optional<String> interBroker = values.get(NetworkSettings.INTER_BROKER_LISTENER);
        if (interBroker.isPresent() && values.isGiven(NetworkSettings.INTER_BROKER_PROTOCOL)) {
            throw new StartupException(
                    "inter.broker.listener.name and security.inter.broker.protocol are both set. Remove one of them.");
        }
        var listeners = new Listeners(
                bound,
                advertised.isEmpty() ? bound : advertised,
                normalize(interBroker.orElse(
                        values.get(NetworkSettings.INTER_BROKER_PROTOCOL).name())),
                values.get(NetworkSettings.CONTROL_PLANE_LISTENER).map(Listeners::normalize));
        listeners.checkBound();
        listeners.checkAdvertised();
        listeners.checkRoles();
        return listeners;
    }

    private static Map<String, SecurityProtocol> protocols(List<String> entries) {
        Map<String, SecurityProtocol> protocols = new HashMap<>();
        for (String entry : entries) {
            int colon = entry.lastIndexOf(':');
            Optional<SecurityProtocol> protocol = PROTOCOL.read(entry.substring(colon + 1));
            if (colon < 1 || protocol.isEmpty()) {
                throw new StartupException(
                        "listener.security.protocol.map has %s, but each entry must be a listener's name, a colon and %s."
                                .formatted(quote(entry), PROTOCOL.allowed()));
            }
            protocols.put(normalize(entry.substring(0, colon)), protocol.get());
        }
        return protocols;
    }

    private static List<Endpoint> endpoints(
            Setting<List<String>> setting, ResolvedSettings values, Map<String, SecurityProtocol> protocols) {
        Map<String, Endpoint> byName = new LinkedHashMap<>();
        for (String entry : values.get(setting)) {
            Endpoint endpoint = endpoint(setting.name() + " has " + quote(entry), entry, protocols);
            if (byName.put(endpoint.listener(), endpoint) != null) {
                throw new StartupException("%s names %s twice. Give each listener a name of its own."
                        .formatted(setting.name(), endpoint.listener()));
            }
        }
        return List.copyOf(byName.values());
    }

    private static Endpoint endpoint(String place, String entry, Map<String, SecurityProtocol> protocols) {
        Matcher parts = ENDPOINT.matcher(entry);
        if (!isWellFormed(parts)) {
            throw new StartupException(
                    place
                            + ", but each entry must be NAME://host:port with a port up to 65535, as in PLAINTEXT://localhost:9092.");
        }
        String name = normalize(parts.group("name"));
        SecurityProtocol protocol = protocols.get(name);
        if (protocol == null) {
            throw new StartupException(
                    "%s, whose protocol is unknown. Add %s:PLAINTEXT, or another protocol, to listener.security.protocol.map."
                            .formatted(place, name));
        }
        return new Endpoint(name, address(parts), protocol);
    }

    private static boolean isWellFormed(Matcher parts) {
        return parts.matches() && Integer.parseInt(parts.group("port")) <= HIGHEST_PORT;
    }

    private static Address address(Matcher parts) {
        String host = Objects.requireNonNullElse(parts.group("ipv6"), parts.group("host"));
        return new Address(host, Integer.parseInt(parts.group("port")));
    }

    private void checkBound() {
        if (bound.isEmpty()) {
            throw new StartupException("listeners is empty, but it must name at least one, as in PLAINTEXT://:9092.");
        }
        // An IPv4 and an IPv6 address can share a port.
        record Port(int number, boolean ipv6) {}
        Set<Port> taken = new HashSet<>();
        for (Endpoint endpoint : bound) {
            Address address = endpoint.address();
            if (address.port() != 0
                    && !taken.add(new Port(address.port(), address.host().contains(":")))) {
                throw new StartupException("listeners uses port %d twice. Give each listener a port of its own."
                        .formatted(address.port()));
            }
        }
    }

    private void checkAdvertised() {
        for (Endpoint endpoint : advertised) {
            if (!names(bound).contains(endpoint.listener())) {
                throw new StartupException("advertised.listeners has %s, but it may only name the listeners: %s."
                        .formatted(endpoint, String.join(", ", names(bound))));
            }
            if (endpoint.address().host().equals("0.0.0.0")) {
                throw new StartupException(
                        "Clients cannot connect to %s. Set advertised.listeners to an address that they can reach."
                                .formatted(endpoint));
            }
        }
    }

    private void checkRoles() {
        requireAdvertised("inter.broker.listener.name", interBroker);
        controlPlane.ifPresent(name -> requireAdvertised("control.plane.listener.name", name));
        if (controlPlane.equals(Optional.of(interBroker))) {
            throw new StartupException(
                    "control.plane.listener.name is %s, but it must differ from the inter-broker listener."
                            .formatted(quote(interBroker)));
        }
    }

    private void requireAdvertised(String key, String name) {
        if (!names(advertised).contains(name)) {
            throw new StartupException("%s is %s, but it must be one of the advertised listeners: %s."
                    .formatted(key, quote(name), String.join(", ", names(advertised))));
        }
    }

    private static List<String> names(List<Endpoint> endpoints) {
        return endpoints.stream().map(Endpoint::listener).toList();
    }

    private static String normalize(String name) {
        return name.strip().toUpperCase(Locale.ROOT);
    }
}
