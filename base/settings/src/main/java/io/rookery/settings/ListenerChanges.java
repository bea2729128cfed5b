package io.rookery.settings;

import io.rookery.protocol.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rules for changing the listeners of a running broker. */
public final class ListenerChanges {
    private static final Pattern KEYS = Pattern.compile(
            "(advertised\\.)?listeners|listener\\.security\\.protocol\\.map"
                    + "|(listener\\.name\\..+\\.)?(ssl|sasl|principal)\\..+|listener\\.name\\..+\\.connections\\.max\\.reauth\\.ms");

    private ListenerChanges() {}

    /** Whether the key says where a broker listens, or how safely. Such a key is stored for one broker, not for all. */
    public static boolean concerns(String key) {
        return KEYS.matcher(key).matches();
    }

    static Optional<String> objection(BrokerSettings before, BrokerSettings after) {
        if (before.stored().own().equals(after.stored().own())) {
            return Optional.empty();
        }
        Optional<String> obstacle = after.listenerObstacle();
        if (obstacle.isPresent()) {
            // Faults that others have stored can be deleted one by one, and hold up no other setting.
            return before.listenerObstacle().isEmpty() || setsListenerKey(before, after) ? obstacle : Optional.empty();
        }
        return after.listeners().stream()
                .flatMap(next -> before.listeners().stream()
                        .filter(old -> old.listener().equals(next.listener()))
                        .flatMap(old -> objection(before.securityOf(old), after.securityOf(next), next).stream()))
                .findFirst();
    }

    private static Optional<String> objection(ListenerSecurityKeys old, ListenerSecurityKeys next, Endpoint endpoint) {
        String cure = "Add a listener with another name, or remove this one first.";
        if (old.protocol() != next.protocol()) {
            return Optional.of("Listener %s cannot go from %s to %s while it exists. %s"
                    .formatted(endpoint.listener(), old.protocol(), next.protocol(), cure));
        }
        if (!old.interBrokerMechanism().equals(next.interBrokerMechanism())) {
            return Optional.of(
                    "Brokers log in to each other through listener %s, so sasl.mechanism.inter.broker.protocol changes only in server.properties, with a restart."
                            .formatted(endpoint.listener()));
        }
        if (!old.actsAs(next) && !old.own().equals(next.own())) {
            return Optional.of(
                    "Of listener %s's own TLS, SASL and principal settings, only the stores can change while it exists. %s"
                            .formatted(endpoint.listener(), cure));
        }
        return Optional.empty();
    }

    private static boolean setsListenerKey(BrokerSettings before, BrokerSettings after) {
        Map<String, String> old = before.stored().own();
        return after.stored().own().entrySet().stream()
                .anyMatch(entry -> concerns(entry.getKey()) && !entry.getValue().equals(old.get(entry.getKey())));
    }
}
