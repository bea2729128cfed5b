package io.rookery.broker.config;

import io.rookery.api.config.ConfigResource;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.runtime.Quoting;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;

/** Finds the resources that requests name. */
final class ConfigResources {
    private final int brokerId;
    private final Registry registry;
    private final SettingsInForce settings;
    private final MetadataCache metadata;
    private final Optional<LogLevels> logLevels;
    private final ListenerCheck listenerCheck;
    private final RandomGenerator random;

    ConfigResources(
            int brokerId,
            Registry registry,
            SettingsInForce settings,
            MetadataCache metadata,
            Optional<LogLevels> logLevels,
            ListenerCheck listenerCheck,
            RandomGenerator random) {
        this.random = random;
        this.listenerCheck = listenerCheck;
        this.brokerId = brokerId;
        this.registry = registry;
        this.settings = settings;
        this.metadata = metadata;
        this.logLevels = logLevels;
    }

    /**
     * The broker's settings as ZooKeeper has them now. The notice of a change that another broker has already
     * confirmed may still be on its way, so a request cannot go by the settings in force.
     */
    CompletionStage<BrokerSettings> latestSettings() {
        var stored = new StoredBrokerSettings(new ConfigStore(registry), brokerId);
        return registry.catchUp()
                .thenCompose(current -> stored.read())
                .thenApply(texts -> settings.current().with(texts));
    }

    ConfigResource find(ConfigResourceId id, BrokerSettings latest) {
        return switch (id.type()) {
            case ConfigResourceId.TOPIC -> new TopicResource(id.name(), latest, registry, metadata);
            case ConfigResourceId.BROKER ->
                new BrokerResource(
                        id.name().isEmpty() ? ConfigEntity.CLUSTER_DEFAULT : thisBroker(id.name()),
                        latest,
                        registry,
                        listenerCheck,
                        random);
            case ConfigResourceId.LOGGERS -> {
                thisBroker(id.name());
                yield new LoggersResource(
                        logLevels.orElseThrow(
                                () -> invalid(
                                        "This broker runs inside another program, which controls the log levels. Set them in that program's logging configuration.")));
            }
            default ->
                throw invalid(
                        "Resources of type %d have no settings here. Use 2 for a topic, 4 for a broker or 8 for its loggers."
                                .formatted(id.type()));
        };
    }

    private ConfigEntity thisBroker(String name) {
        if (!name.equals(String.valueOf(brokerId))) {
            throw invalid(
                    "This is broker %d, and the request is for broker %s. Name a broker by its id, and ask that broker."
                            .formatted(brokerId, Quoting.quote(name)));
        }
        return ConfigEntity.broker(brokerId);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_REQUEST, message);
    }
}
