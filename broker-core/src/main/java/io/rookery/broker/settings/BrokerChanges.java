package io.rookery.broker.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Map;
import java.util.Optional;

/** The rules for changing broker settings on a running cluster. */
public final class BrokerChanges {
    private BrokerChanges() {}

    /**
     * What was stored before and stays as it is passes unchecked, since Kafka may have stored it.
     *
     * @param outcome the broker's settings if the change were made
     * @throws ApiException with INVALID_REQUEST, for the first thing that is wrong
     */
    public static void validate(Map<String, String> before, Map<String, String> after, BrokerSettings outcome) {
        after.entrySet().stream()
                .filter(entry -> !entry.getValue().equals(before.get(entry.getKey())))
                .flatMap(entry -> objection(entry.getKey(), entry.getValue()).stream())
                .findFirst()
                .or(() -> outcome.values()
                        .requireAtMost(
                                RetentionSettings.MIN_COMPACTION_LAG_MS, RetentionSettings.MAX_COMPACTION_LAG_MS))
                .ifPresent(objection -> {
                    throw new ApiException(ErrorCode.INVALID_REQUEST, objection);
                });
    }

    private static Optional<String> objection(String name, String text) {
        Key<?> key = Catalog.BROKER_KEYS.get(name);
        if (key == null) {
            return Optional.of("Cannot set %s: %s".formatted(Quoting.quote(name), IgnoredKeys.whyUndeclared(name)));
        }
        if (Catalog.isChangeable(name)) {
            return key.objection(text);
        }
        String cure = Catalog.ownerOf(name)
                .changeableKey()
                .map(other -> "Set " + other.name() + " instead.")
                .orElse("Set it in the broker's server.properties, and restart the broker.");
        return Optional.of(name + " cannot change while a broker runs. " + cure);
    }
}
