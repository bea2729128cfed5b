package io.rookery.api;

import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerCounters;
import io.rookery.registry.Registry;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;

/** What every {@link BrokerModule} may use of its broker. */
public record BrokerContext(
        int brokerId,
        String clusterId,
        SettingsInForce settingsInForce,
        Environment environment,
        Registry registry,
        MetadataCache metadata,
        FeatureState features,
        BrokerCounters counters,
        OtherBrokers otherBrokers,
        CoordinatorHost coordinatorHost) {
    /** As they are now. Whoever acts on a changeable setting follows {@link #settingsInForce}. */
    public BrokerSettings settings() {
        return settingsInForce.current();
    }

    public Scheduler scheduler() {
        return environment.scheduler();
    }
}
