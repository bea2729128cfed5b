package io.rookery.api;

import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerCounters;
import io.rookery.api.trace.RangeObservers;
import io.rookery.protocol.TopicNames;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.TopicSettings;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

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
        CoordinatorHost coordinatorHost,
        RangeObservers observers) {
    /** As they are now. Whoever acts on a changeable setting follows {@link #settingsInForce}. */
    public BrokerSettings settings() {
        return settingsInForce.current();
    }

    /**
     * Any topic's settings as ZooKeeper has them now, on top of this broker's defaults. Empty if it has no node for
     * them, which does not prove that the topic is gone. A hosted replica has its own in its policy.
     */
    public CompletionStage<Optional<TopicSettings>> readTopicSettings(String topic) {
        return registry.catchUp()
                .thenCompose(current -> {
                    TopicNames.validate(topic);
                    return new ConfigStore(registry).readStored(ConfigEntity.topic(topic));
                })
                .thenApply(stored -> stored.map(overrides -> TopicSettings.resolve(settings(), overrides)));
    }

    public Scheduler scheduler() {
        return environment.scheduler();
    }
}
