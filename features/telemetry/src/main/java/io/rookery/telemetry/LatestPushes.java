package io.rookery.telemetry;

import io.rookery.protocol.Principal;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Clock;
import java.util.HashMap;
import java.util.Map;

/** Each client's latest metrics, within a bound on memory. They go when the client ends or falls silent. */
final class LatestPushes {
    static final long MAX_BYTES = 16 << 20;

    private static final int BYTES_PER_LABEL = 120;
    private static final int MISSED_PUSHES = 3;

    private record Sender(Principal principal, Uuid instanceId) {
        static Sender of(TelemetryClient client) {
            return new Sender(client.principal(), client.instanceId());
        }
    }

    private record Push(Map<Map<String, String>, Double> series, long bytes, long expiryMillis) {}

    private final Clock clock;
    private final Map<Sender, Push> pushes = new HashMap<>();
    private long bytes;
    private long dropped;

    LatestPushes(Clock clock) {
        this.clock = clock;
    }

    /** At the bound, the clients that are shown stay, so that their series have no gaps. */
    synchronized void put(TelemetryClient client, Map<Map<String, String>, Double> series, int intervalMillis) {
        remove(client);
        long size = BYTES_PER_LABEL
                + series.keySet().stream()
                        .flatMap(labels -> labels.entrySet().stream())
                        .mapToLong(label -> BYTES_PER_LABEL
                                + 2L
                                        * (label.getKey().length()
                                                + label.getValue().length()))
                        .sum();
        if (bytes + size > MAX_BYTES) {
            expire();
        }
        if (bytes + size > MAX_BYTES) {
            dropped++;
            return;
        }
        pushes.put(
                Sender.of(client),
                new Push(series, size, clock.monotonicMillis() + (long) MISSED_PUSHES * intervalMillis));
        bytes += size;
    }

    synchronized void remove(TelemetryClient client) {
        Push removed = pushes.remove(Sender.of(client));
        bytes -= removed == null ? 0 : removed.bytes();
    }

    synchronized Map<Map<String, String>, Double> series() {
        expire();
        Map<Map<String, String>, Double> all = new HashMap<>();
        pushes.values().forEach(push -> all.putAll(push.series()));
        return all;
    }

    synchronized long dropped() {
        return dropped;
    }

    private void expire() {
        long nowMillis = clock.monotonicMillis();
        pushes.values().removeIf(push -> push.expiryMillis() < nowMillis);
        bytes = pushes.values().stream().mapToLong(Push::bytes).sum();
    }
}
