package io.rookery.coordinator.progress;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.settings.CleanupPolicy;
import io.rookery.settings.RecordSettings;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.StorageSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Refuses settings under which the progress topic would lose its records, or refuse a batch for ever.
 *
 * @param batchBytes the most that the store writes in one batch
 */
record ProgressTopicRule(int batchBytes) implements TopicRule {
    @Override
    public boolean concerns(Map<String, String> overrides) {
        return false;
    }

    @Override
    public boolean concernsTopic(String topic) {
        return topic.equals(InternalTopics.PROGRESS);
    }

    @Override
    public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
        require(
                change,
                RetentionSettings.CLEANUP_POLICY,
                !change.after().get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.DELETE),
                "=compact, or retention would delete the progress of routes and queues");
        for (Setting<Integer> size : List.of(StorageSettings.SEGMENT_BYTES, RecordSettings.MAX_MESSAGE_BYTES)) {
            require(
                    change,
                    size,
                    change.after().get(size) >= batchBytes,
                    " of at least " + batchBytes + ", or a large write would stop its partition");
        }
        return completedFuture(List.of());
    }

    // The topic must have the value itself, since a default of the brokers can change without this check.
    private static void require(TopicChange change, Setting<?> setting, boolean isSafe, String need) {
        if (change.changes(setting.name())
                && !(isSafe && change.after().overrides().containsKey(setting.name()))) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "%s needs its own %s%s. Keep that setting.".formatted(change.topic(), setting.name(), need));
        }
    }
}
