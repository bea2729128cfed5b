package io.rookery.api.metrics;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.registry.Registry;
import io.rookery.runtime.Clock;
import java.util.concurrent.atomic.AtomicLong;

/** The counters that a broker keeps whether or not anybody reads them. */
public final class BrokerCounters {
    private final BrokerTraffic traffic;
    private final RequestMetrics requests;
    private final IsrChanges isrChanges;
    private final AtomicLong expiredSessions = new AtomicLong();

    public BrokerCounters(int brokerId, MetadataCache metadata, Registry registry, Clock clock) {
        traffic = new BrokerTraffic(metadata);
        requests = new RequestMetrics(clock);
        isrChanges = new IsrChanges(brokerId, metadata);
        registry.onSessionExpired(expiredSessions::incrementAndGet);
    }

    public BrokerTraffic traffic() {
        return traffic;
    }

    public RequestMetrics requests() {
        return requests;
    }

    public IsrChanges isrChanges() {
        return isrChanges;
    }

    public long expiredSessions() {
        return expiredSessions.get();
    }
}
