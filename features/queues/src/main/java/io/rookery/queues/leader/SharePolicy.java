package io.rookery.queues.leader;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.settings.QueueSettings;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.DeliveryRules;
import io.rookery.replication.read.ReadOptions;
import io.rookery.selector.InvalidSelectorException;
import io.rookery.selector.Selector;
import io.rookery.settings.ResolvedGroupSettings;
import io.rookery.settings.Setting;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A group's settings in the form that a leader uses.
 *
 * @param problem set if a stored setting that decides about records cannot be read. To guess would skip or hand out records for good
 */
public record SharePolicy(
        ResolvedGroupSettings settings,
        DeliveryRules rules,
        boolean isCommitted,
        Optional<Selector> filter,
        @Nullable String problem) {
    // With a default in the place of one of these, records would be skipped, given up or handed out against the group's
    // will.
    private static final List<Setting<?>> NOT_TO_BE_GUESSED = List.of(
            ShareSettings.ISOLATION_LEVEL,
            ShareSettings.DELIVERY_COUNT_LIMIT,
            ShareSettings.DEAD_LETTER_COPY,
            QueueSettings.RETRY_BACKOFF_MS,
            QueueSettings.FILTER);

    public static SharePolicy of(ResolvedGroupSettings settings) {
        var rules = new DeliveryRules(
                settings.get(ShareSettings.RECORD_LOCK_DURATION_MS),
                settings.doubtAbout(ShareSettings.DELIVERY_COUNT_LIMIT).isPresent()
                        ? Integer.MAX_VALUE
                        : settings.get(ShareSettings.DELIVERY_COUNT_LIMIT),
                settings.get(ShareSettings.PARTITION_RECORD_LOCKS),
                settings.get(QueueSettings.RETRY_BACKOFF_MS),
                settings.get(ShareSettings.DEAD_LETTER_TOPIC).isPresent()
                        || settings.doubtAbout(ShareSettings.DEAD_LETTER_TOPIC).isPresent(),
                settings.get(ShareSettings.RENEW_ACKNOWLEDGE));
        boolean isCommitted = settings.get(ShareSettings.ISOLATION_LEVEL) == ShareSettings.Isolation.READ_COMMITTED;
        try {
            String doubt = NOT_TO_BE_GUESSED.stream()
                    .flatMap(setting -> settings.doubtAbout(setting).stream())
                    .findFirst()
                    .orElse(null);
            return new SharePolicy(settings, rules, isCommitted, filterOf(settings), doubt);
        } catch (ApiException invalid) {
            return new SharePolicy(
                    settings,
                    rules,
                    isCommitted,
                    Optional.empty(),
                    invalid.error().message());
        }
    }

    /** Throws an {@link ApiException} with INVALID_CONFIG. */
    static Optional<Selector> filterOf(ResolvedGroupSettings settings) {
        try {
            return settings.get(QueueSettings.FILTER).map(Selector::parse);
        } catch (InvalidSelectorException invalid) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG, QueueSettings.FILTER.name() + " is invalid. " + invalid.getMessage());
        }
    }

    ReadOptions readOptions(int maxBytes) {
        return (isCommitted ? ReadOptions.committed(maxBytes) : ReadOptions.uncommitted(maxBytes)).forClient();
    }
}
