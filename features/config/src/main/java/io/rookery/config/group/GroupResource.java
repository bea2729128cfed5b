package io.rookery.config.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.config.GroupRule;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.configs.GroupConfigStore;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.LimitSettings;
import io.rookery.settings.ResolvedGroupSettings;
import io.rookery.settings.SettingDescription;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A group's settings. As in Kafka, the group need not exist, and they outlast its deletion. */
record GroupResource(
        String groupId, BrokerSettings broker, GroupConfigStore store, List<GroupRule> rules, Executor workers)
        implements ConfigResource {
    @Override
    public CompletionStage<List<SettingDescription>> describe() {
        return store.configsOf(groupId)
                .thenApplyAsync(
                        stored -> ResolvedGroupSettings.resolve(broker, stored).describe(), workers);
    }

    @Override
    public CompletionStage<Void> alter(Caller caller, ConfigChange change) {
        return store.update(
                groupId,
                stored -> completedFuture(stored)
                        .thenComposeAsync(read -> check(caller, change, read), workers)
                        .thenApply(after -> change.validateOnly() ? stored : after));
    }

    /** Gives what is to be stored. */
    private CompletionStage<Map<String, String>> check(Caller caller, ConfigChange change, Map<String, String> stored) {
        ResolvedGroupSettings before = ResolvedGroupSettings.resolve(broker, stored);
        ResolvedGroupSettings after = before.changedTo(change.applyTo(
                stored, () -> ResolvedGroupSettings.resolve(broker, Map.of()).describe()));
        var asked = new GroupRule.Change(caller, groupId, before, after, change.validateOnly());
        CompletionStage<?> checked = stored.isEmpty() && !after.stored().isEmpty()
                ? store.count().thenAcceptAsync(this::requireRoom, workers)
                : completedFuture(null);
        for (GroupRule rule : rules) {
            checked = checked.thenCompose(
                    passed -> caller.withRights(() -> rule.check(asked).thenAccept(done -> {}), workers));
        }
        return checked.thenApply(passed -> after.stored());
    }

    private void requireRoom(int configuredGroups) {
        if (configuredGroups >= broker.get(LimitSettings.MAX_CONFIGURED_GROUPS)) {
            throw new ApiException(
                    ErrorCode.POLICY_VIOLATION,
                    "%d groups have settings already. Delete those of unused groups, or raise %s."
                            .formatted(configuredGroups, LimitSettings.MAX_CONFIGURED_GROUPS.name()));
        }
    }

    record Type(BrokerContext context, GroupSettingsCache cache) implements ConfigResourceType {
        @Override
        public byte id() {
            return 32;
        }

        @Override
        public String label() {
            return "group";
        }

        @Override
        public String noun() {
            return "a group";
        }

        @Override
        public String describe(String name) {
            return "group " + Quoting.quote(name);
        }

        @Override
        public ResourceType aclType() {
            return ResourceType.GROUP;
        }

        @Override
        public CompletionStage<List<String>> names(ClusterSnapshot cluster) {
            return cache.latestGroupIds();
        }

        @Override
        public ConfigResource find(String name, BrokerSettings latest) {
            if (!context.features().areOn()) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "Groups have no settings while this cluster can still be handed back to Kafka. Run 'rookery takeover finish' first.");
            }
            if (name.isEmpty()) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "The group has no name. What all groups have by default is among the brokers' settings.");
            }
            return new GroupResource(
                    name,
                    latest,
                    new GroupConfigStore(context.registry()),
                    cache.rules(),
                    context.scheduler().workers());
        }
    }
}
