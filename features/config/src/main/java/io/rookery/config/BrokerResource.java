package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.configs.ConfigWriter;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerChanges;
import io.rookery.settings.BrokerDescriptions;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ListenerChanges;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.StoredForm;
import io.rookery.settings.StoredPasswords;
import io.rookery.settings.StoredSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;

/**
 * The settings of this broker, or those that all brokers have by default.
 */
record BrokerResource(
        ConfigEntity entity,
        BrokerSettings latest,
        Registry registry,
        ListenerCheck listenerCheck,
        RandomGenerator random)
        implements ConfigResource {
    @Override
    public CompletionStage<List<SettingDescription>> describe() {
        return completedFuture(
                isCluster() ? BrokerDescriptions.ofCluster(latest) : BrokerDescriptions.ofBroker(latest));
    }

    @Override
    public CompletionStage<Void> alter(Caller caller, ConfigChange asked) {
        var change = new ConfigChange(
                asked.edits().stream().map(this::encrypt).toList(), asked.replacesAll(), asked.validateOnly());
        checkListeners(change);
        return isCluster() ? checkEachBroker(change).thenCompose(suits -> store(change)) : store(change);
    }

    private ConfigEdit encrypt(ConfigEdit edit) {
        return edit.kind() == ConfigEdit.Kind.SET
                ? new ConfigEdit(
                        edit.kind(), edit.name(), StoredPasswords.encrypt(latest, edit.name(), edit.value(), random))
                : edit;
    }

    /** A broker's own settings lie over the cluster's, so each must go together with the new ones. */
    private CompletionStage<Void> checkEachBroker(ConfigChange change) {
        Map<String, String> before = latest.stored().cluster();
        Map<String, String> after = apply(change, before);
        var store = new ConfigStore(registry);
        return store.brokers()
                .thenCompose(store::readAll)
                .thenAccept(brokers -> brokers.forEach((broker, own) -> BrokerChanges.newConflict(
                                latest.with(new StoredSettings(own, before)),
                                latest.with(new StoredSettings(own, after)))
                        .ifPresent(found -> {
                            throw new ApiException(
                                    ErrorCode.INVALID_REQUEST,
                                    "With the settings that are stored for broker %s: %s"
                                            .formatted(broker.name(), found));
                        })));
    }

    private CompletionStage<Void> store(ConfigChange change) {
        return change.validateOnly()
                ? new ConfigStore(registry).read(entity).thenAccept(stored -> apply(change, stored))
                : new ConfigWriter(registry)
                        .update(entity, stored -> apply(change, stored))
                        .thenAccept(written -> {});
    }

    // Here, on a worker, and not with the other checks: it reads files.
    private void checkListeners(ConfigChange change) {
        Map<String, String> before =
                isCluster() ? latest.stored().cluster() : latest.stored().own();
        Map<String, String> after = apply(change, before);
        Optional<String> set = change.edits().stream()
                .filter(edit -> edit.kind() != ConfigEdit.Kind.DELETE)
                .map(ConfigEdit::name)
                .filter(ListenerChanges::concerns)
                .findFirst();
        if (set.isPresent() && isCluster()) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "%s is about listeners, which only their broker can check. Set it for each broker."
                            .formatted(Quoting.quote(set.get())));
        }
        if (set.isEmpty()
                && before.keySet().stream().filter(ListenerChanges::concerns).allMatch(after::containsKey)) {
            return;
        }
        BrokerSettings next =
                isCluster() ? latest.with(new StoredSettings(latest.stored().own(), after)) : settingsWith(after);
        try {
            listenerCheck.check(latest, next);
        } catch (StartupException refused) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    next.fillsInStoredSettings()
                            ? "A listener could not be opened with these settings. The reason is withheld, since it may hold what a config provider has read. Try them with 'rookery takeover check FILE --override KEY=VALUE' on the broker's machine."
                            : String.valueOf(refused.getMessage()));
        }
    }

    private Map<String, String> apply(ConfigChange change, Map<String, String> before) {
        Map<String, String> after = change.applyTo(before, () -> BrokerDescriptions.ofBroker(settingsWith(Map.of())));
        BrokerChanges.validate(before, after, this::settingsWith);
        return StoredForm.ofBroker(after);
    }

    /** The cluster's settings must also suit a broker that has none of its own. */
    private BrokerSettings settingsWith(Map<String, String> stored) {
        return latest.with(
                isCluster()
                        ? new StoredSettings(Map.of(), stored)
                        : new StoredSettings(stored, latest.stored().cluster()));
    }

    private boolean isCluster() {
        return entity.equals(ConfigEntity.CLUSTER_DEFAULT);
    }

    /** Throws an {@link ApiException} if the name is another broker's. */
    static ConfigEntity thisBroker(int brokerId, String name) {
        if (!name.equals(String.valueOf(brokerId))) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "This is broker %d, and the request is for broker %s. Name a broker by its id, and ask that broker."
                            .formatted(brokerId, Quoting.quote(name)));
        }
        return ConfigEntity.broker(brokerId);
    }

    static CompletionStage<List<String>> liveBrokers(ClusterSnapshot cluster) {
        return completedFuture(cluster.brokers().keySet().stream()
                .sorted()
                .map(String::valueOf)
                .toList());
    }

    record Type(int brokerId, Registry registry, ListenerCheck listenerCheck, RandomGenerator random)
            implements ConfigResourceType {
        @Override
        public byte id() {
            return 4;
        }

        @Override
        public String label() {
            return "broker";
        }

        @Override
        public String noun() {
            return "a broker";
        }

        @Override
        public String describe(String name) {
            return name.isEmpty() ? "the cluster" : "broker " + name;
        }

        @Override
        public ResourceType aclType() {
            return ResourceType.CLUSTER;
        }

        @Override
        public CompletionStage<List<String>> names(ClusterSnapshot cluster) {
            return liveBrokers(cluster);
        }

        @Override
        public ConfigResource find(String name, BrokerSettings latest) {
            return new BrokerResource(
                    name.isEmpty() ? ConfigEntity.CLUSTER_DEFAULT : thisBroker(brokerId, name),
                    latest,
                    registry,
                    listenerCheck,
                    random);
        }
    }
}
