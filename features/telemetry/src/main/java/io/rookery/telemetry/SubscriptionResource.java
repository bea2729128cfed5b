package io.rookery.telemetry;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.configs.ClientMetricsStore;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingDescription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** The settings of one subscription. It exists while it has any. */
record SubscriptionResource(String name, ClientMetricsStore store) implements ConfigResource {
    private static final int MAX_SUBSCRIPTIONS = 1000;

    @Override
    public CompletionStage<List<SettingDescription>> describe() {
        return stored().thenApply(MetricsSubscription::describe);
    }

    @Override
    public CompletionStage<Void> alter(Caller caller, ConfigChange change) {
        return store.keys().thenCompose(names -> {
            if (names.size() >= MAX_SUBSCRIPTIONS && !names.contains(name)) {
                throw new ApiException(
                        ErrorCode.POLICY_VIOLATION,
                        "%d names of subscriptions have been used. Use one of them again.".formatted(names.size()));
            }
            return change.validateOnly()
                    ? stored().thenAccept(before -> apply(change, before))
                    : store.update(name, before -> apply(change, before)).thenRun(() -> {});
        });
    }

    private CompletionStage<Map<String, String>> stored() {
        return store.read(name).thenApply(configs -> configs.orElse(Map.of()));
    }

    private static Map<String, String> apply(ConfigChange change, Map<String, String> before) {
        Map<String, String> after = change.applyTo(before, () -> MetricsSubscription.describe(Map.of()));
        MetricsSubscription.parse(after);
        return after;
    }

    record Type(ClientMetricsStore store, FeatureState features) implements ConfigResourceType {
        @Override
        public byte id() {
            return 16;
        }

        @Override
        public String label() {
            return "client-metrics";
        }

        @Override
        public String noun() {
            return "a subscription to clients' metrics";
        }

        @Override
        public ResourceType aclType() {
            return ResourceType.CLUSTER;
        }

        @Override
        public CompletionStage<List<String>> names(ClusterSnapshot cluster) {
            return store.keys()
                    .thenCompose(names -> Stages.all(names.stream()
                            .sorted()
                            .map(name -> store.read(name).thenApply(configs -> configs.map(stored -> name)))
                            .toList()))
                    .thenApply(found -> found.stream().flatMap(Optional::stream).toList());
        }

        @Override
        public ConfigResource find(String name, BrokerSettings latest) {
            if (!features.areOn()) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "Clients push no metrics while this cluster can still be handed back to Kafka. Run 'rookery takeover finish' first.");
            }
            if (!name.matches("[\\w-][\\w.-]{0,199}")) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "%s cannot name a subscription. Use up to 200 letters, digits, '.', '_' and '-', with no dot first."
                                .formatted(Quoting.quote(name)));
            }
            return new SubscriptionResource(name, store);
        }
    }
}
