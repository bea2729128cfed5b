package io.rookery.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.settings.CleanupPolicy;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Refuses expiry where it would do harm, or nothing. */
final class ExpiryRule implements TopicRule {
    private static final String ENABLE = RoutingSettings.TTL_ENABLED.name();
    private static final String DEFAULT_TTL = RoutingSettings.TTL_MS.name();

    @Override
    public boolean concerns(Map<String, String> overrides) {
        return overrides.containsKey(ENABLE) || overrides.containsKey(DEFAULT_TTL);
    }

    @Override
    public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
        TopicSettings after = change.after();
        boolean enabled = after.get(RoutingSettings.TTL_ENABLED);
        if (enabled && InternalTopics.contains(change.topic())) {
            throw invalid("The records of an internal topic cannot expire. Leave %s out.".formatted(ENABLE));
        }
        // A new default of the brokers can have brought the two together, which must not block every other change.
        if (expiresAndCompacts(after)
                && change.before().filter(ExpiryRule::expiresAndCompacts).isEmpty()) {
            throw invalid(
                    "%s=true cannot go with compaction, since a key whose latest record had expired would show an earlier one. Set cleanup.policy=delete, or do without expiry."
                            .formatted(ENABLE));
        }
        if (!enabled && change.changes(DEFAULT_TTL) && after.get(RoutingSettings.TTL_MS) > 0) {
            throw invalid("%s has no effect by itself. Set %s=true with it.".formatted(DEFAULT_TTL, ENABLE));
        }
        return completedFuture(List.of());
    }

    private static boolean expiresAndCompacts(TopicSettings topic) {
        return topic.get(RoutingSettings.TTL_ENABLED)
                && topic.get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
