package io.rookery.tiering.policy;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.settings.CleanupPolicy;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.tiering.store.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * Refuses the settings of tiering that cannot work, or that would lose records without saying so.
 *
 * @param store empty if this broker has none
 */
public record TieringRule(BrokerContext context, Optional<ObjectStore> store) implements TopicRule {
    private static final String ENABLE = TieredStorageSettings.REMOTE_STORAGE.name();
    private static final String DELETE_ON_DISABLE = TieredStorageSettings.REMOTE_DELETE_ON_DISABLE.name();
    private static final String RESTORE = TieringSettings.RESTORE.name();
    /** Kafka 3.9 knows these, but with ZooKeeper it refuses any change of a topic in which one is true. */
    private static final List<Setting<Boolean>> KRAFT_ONLY =
            List.of(TieredStorageSettings.REMOTE_COPY_DISABLED, TieredStorageSettings.REMOTE_DELETE_ON_DISABLE);

    /** By the keys alone, since only a setting knows every spelling of its values. */
    @Override
    public boolean concerns(Map<String, String> overrides) {
        return Stream.concat(Stream.of(ENABLE, RESTORE), KRAFT_ONLY.stream().map(Setting::name))
                .anyMatch(overrides::containsKey);
    }

    @Override
    public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
        KRAFT_ONLY.stream()
                .filter(setting ->
                        change.changes(setting.name()) && change.after().get(setting))
                .forEach(setting -> requireFeatureSwitch(setting.name()));
        var after = new TieringPolicy(change.after());
        Optional<TieringPolicy> before = change.before().map(TieringPolicy::new);
        boolean wasEnabled = before.filter(TieringPolicy::isEnabled).isPresent();
        if (change.changes(RESTORE)
                && change.after().get(TieringSettings.RESTORE)
                && (before.isPresent() || !after.isEnabled())) {
            throw invalid("%s is for a new topic that has %s=true. `rookery topic restore` sets it."
                    .formatted(RESTORE, ENABLE));
        }
        if (!after.isEnabled()) {
            if (wasEnabled && !after.discards()) {
                throw invalid(
                        "Turning %s off deletes the records that are only in remote storage. If you mean that, set %s=true with it. To keep them and upload no more, set %s=true instead."
                                .formatted(
                                        ENABLE, DELETE_ON_DISABLE, TieredStorageSettings.REMOTE_COPY_DISABLED.name()));
            }
            return completedFuture(List.of());
        }
        // A new default of the brokers can have brought a conflict about, which must not block every other change.
        Optional<String> known = before.filter(TieringPolicy::isEnabled).flatMap(TieringRule::conflict);
        conflict(after).filter(found -> !known.equals(Optional.of(found))).ifPresent(found -> {
            throw invalid(found);
        });
        return wasEnabled
                ? completedFuture(List.of())
                : checkEnabling(change)
                        .thenApply(passed ->
                                List.of(ConfigEdit.of(ConfigEdit.Kind.SET, TieringSettings.LAYOUT.name(), "1")));
    }

    private CompletionStage<?> checkEnabling(TopicChange change) {
        if (InternalTopics.contains(change.topic())) {
            throw invalid("An internal topic cannot be tiered. Leave %s out.".formatted(ENABLE));
        }
        requireFeatureSwitch(ENABLE);
        return new StoreProbe(context, store).run(change.validateOnly());
    }

    private void requireFeatureSwitch(String key) {
        if (!context.features().areOn()) {
            throw invalid(
                    key
                            + " needs the feature switch, since Kafka 3.9 could not take the topic back. Run `rookery takeover finish` first.");
        }
    }

    private static Optional<String> conflict(TieringPolicy policy) {
        if (policy.settings().get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT)) {
            return Optional.of("A compacted topic cannot be tiered. Set cleanup.policy=delete, or leave %s out."
                    .formatted(ENABLE));
        }
        return conflict(policy, "ms", policy.local().millis(), policy.total().millis())
                .or(() -> conflict(
                        policy, "bytes", policy.local().bytes(), policy.total().bytes()));
    }

    private static Optional<String> conflict(TieringPolicy policy, String unit, long local, long total) {
        if (total >= 0 && (local < 0 || local > total)) {
            return Optional.of(
                    "local.retention.%s is %d, which is more than retention.%s, %d. That spans both tiers, so raise it, or lower the local one."
                            .formatted(unit, local, unit, total));
        }
        return !policy.copies() && local != total
                ? Optional.of("Without uploads, local.retention.%s cannot be kept to. Set it to -2 along with %s=true."
                        .formatted(unit, TieredStorageSettings.REMOTE_COPY_DISABLED.name()))
                : Optional.empty();
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
