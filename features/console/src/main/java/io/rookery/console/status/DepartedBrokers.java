package io.rookery.console.status;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.runtime.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The brokers that this one has seen leave the cluster in the last day. Nothing else remembers one that holds no
 * replica. Any thread may ask.
 */
final class DepartedBrokers {
    private static final long KEPT_MILLIS = 24 * 3_600_000L;

    private final Clock clock;
    private final Map<Integer, Long> leftAtMillis = new ConcurrentHashMap<>();

    DepartedBrokers(MetadataCache metadata, Clock clock) {
        this.clock = clock;
        metadata.onChange((before, after) -> {
            leftAtMillis.keySet().removeAll(after.brokers().keySet());
            before.brokers().keySet().stream()
                    .filter(broker -> !after.brokers().containsKey(broker))
                    .forEach(broker -> leftAtMillis.put(broker, clock.monotonicMillis()));
        });
    }

    /** For how many milliseconds each has been gone. */
    Map<Integer, Long> goneFor() {
        long now = clock.monotonicMillis();
        leftAtMillis.values().removeIf(left -> now - left > KEPT_MILLIS);
        Map<Integer, Long> gone = new HashMap<>();
        leftAtMillis.forEach((broker, left) -> gone.put(broker, now - left));
        return gone;
    }
}
