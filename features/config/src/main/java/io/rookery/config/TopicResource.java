package io.rookery.config;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.config.TopicRules;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.configs.ConfigWriter;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** A topic's settings. */
record TopicResource(String name, BrokerSettings broker, Registry registry, MetadataCache metadata, TopicRules rules)
        implements ConfigResource {
    @Override
    public CompletionStage<List<SettingDescription>> describe() {
        TopicNames.validate(name);
        // Only the topic's node tells which replicas a reassignment is still adding. A broken one hides no setting.
        CompletionStage<Optional<TopicLayout>> layout =
                new TopicStore(registry).read(name, null).exceptionally(unreadable -> Optional.empty());
        return readIfExists()
                .thenApply(overrides -> TopicSettings.resolve(broker, overrides))
                .thenCombine(
                        layout,
                        (settings, found) -> found.map(known -> TopicDescriptions.of(settings, known))
                                .orElseGet(settings::describe));
    }

    @Override
    public CompletionStage<Void> alter(Caller caller, ConfigChange change) {
        if (name.isEmpty()) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The topic has no name. To change what all topics have by default, alter the brokers' settings.");
        }
        try {
            TopicNames.validate(name);
        } catch (ApiException impossibleName) {
            throw unknown();
        }
        if (change.validateOnly()) {
            return readIfExists()
                    .thenCompose(overrides -> apply(caller, change, overrides))
                    .thenApply(unused -> null);
        }
        // The writer works the change out again if another comes between, and stores the last result.
        var afterStoring = new AtomicReference<Supplier<CompletionStage<?>>>();
        return requireExists()
                .thenCompose(exists -> new ConfigWriter(registry)
                        .updateInStages(
                                ConfigEntity.topic(name),
                                before -> apply(caller, change, before).thenApply(after -> {
                                    afterStoring.set(() -> rules.afterChange(name, before, after));
                                    return after;
                                })))
                .thenAccept(this::require)
                .thenCompose(stored -> requireNonNull(afterStoring.get()).get())
                .thenApply(heard -> null);
    }

    private CompletionStage<Map<String, String>> apply(Caller caller, ConfigChange change, Map<String, String> before) {
        Map<String, String> after = change.applyTo(
                before, () -> TopicSettings.resolve(broker, Map.of()).describe());
        return rules.checkSettings(caller, name, broker, Optional.of(before), after, change.validateOnly());
    }

    private CompletionStage<Map<String, String>> readIfExists() {
        return requireExists().thenCompose(exists -> new ConfigStore(registry).read(ConfigEntity.topic(name)));
    }

    // A topic that was created a moment ago may not have reached this broker's metadata yet.
    private CompletionStage<Void> requireExists() {
        return metadata.snapshot().topic(name).isPresent()
                ? completedFuture(null)
                : new TopicStore(registry).isLive(name).thenAccept(this::require);
    }

    private void require(boolean exists) {
        if (!exists) {
            throw unknown();
        }
    }

    private ApiException unknown() {
        return new ApiException(
                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                "There is no topic %s. Check the name, or create the topic.".formatted(Quoting.quote(name)));
    }

    record Type(Registry registry, MetadataCache metadata, TopicRules rules) implements ConfigResourceType {
        @Override
        public byte id() {
            return 2;
        }

        @Override
        public String label() {
            return "topic";
        }

        @Override
        public String noun() {
            return "a topic";
        }

        @Override
        public ResourceType aclType() {
            return ResourceType.TOPIC;
        }

        @Override
        public CompletionStage<List<String>> names(ClusterSnapshot cluster) {
            return completedFuture(cluster.topics().keySet().stream().sorted().toList());
        }

        @Override
        public ConfigResource find(String name, BrokerSettings latest) {
            return new TopicResource(name, latest, registry, metadata, rules);
        }
    }
}
