package io.rookery.config;

import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.StoredSettings;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings that are stored for one broker. */
public record StoredBrokerSettings(ConfigStore store, int brokerId) {
    private static final Logger LOG = LoggerFactory.getLogger(StoredBrokerSettings.class);

    /** For a broker that starts. */
    public CompletionStage<SettingsInForce> load(BrokerSettings file) {
        var settings = new SettingsInForce(file);
        return read().thenApply(stored -> {
            adopt(settings, stored);
            return settings;
        });
    }

    public CompletionStage<StoredSettings> read() {
        return store.read(ConfigEntity.broker(brokerId))
                .thenCombine(store.read(ConfigEntity.CLUSTER_DEFAULT), StoredSettings::new);
    }

    /** Nobody waits for this, and a failure only leaves a later loss of the nodes unnoticed. */
    public void markRetention(StoredSettings stored) {
        store.retentionMarks().note(ConfigEntity.broker(brokerId), stored.own());
        store.retentionMarks().note(ConfigEntity.CLUSTER_DEFAULT, stored.cluster());
    }

    public void adopt(SettingsInForce settings, StoredSettings stored) {
        BrokerSettings before = settings.current();
        if (stored.equals(before.stored())) {
            return;
        }
        settings.replace(before.with(stored));
        LOG.info("Broker {} has taken on the settings that are stored for it and for the cluster", brokerId);
        settings.current().storedProblems().stream()
                .filter(problem -> !before.storedProblems().contains(problem))
                .forEach(problem -> LOG.warn("In the settings that are stored for broker {}: {}", brokerId, problem));
        List<String> withoutEffect = stored.withoutEffect();
        if (!withoutEffect.isEmpty() && !withoutEffect.equals(before.stored().withoutEffect())) {
            LOG.warn(
                    "These stored settings have no effect on broker {}: {}",
                    brokerId,
                    String.join(", ", withoutEffect));
        }
    }
}
