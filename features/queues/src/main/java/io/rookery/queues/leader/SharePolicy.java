package io.rookery.queues.leader;

import io.rookery.queues.settings.QueueSettings;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.DeliveryRules;
import io.rookery.replication.read.ReadOptions;
import io.rookery.selector.InvalidSelectorException;
import io.rookery.selector.Selector;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A group's settings in the form that a leader uses.
 *
 * @param problem set if the stored filter cannot be read. To guess would skip or hand out records for good
 */
public record SharePolicy(
        ResolvedGroupSettings settings,
        DeliveryRules rules,
        boolean isCommitted,
        Optional<Selector> filter,
        @Nullable String problem) {
    public static SharePolicy of(ResolvedGroupSettings settings) {
        var rules = new DeliveryRules(
                settings.get(ShareSettings.RECORD_LOCK_DURATION_MS),
                settings.get(ShareSettings.DELIVERY_COUNT_LIMIT),
                settings.get(ShareSettings.PARTITION_RECORD_LOCKS),
                settings.get(QueueSettings.RETRY_BACKOFF_MS),
                settings.get(ShareSettings.DEAD_LETTER_TOPIC).isPresent(),
                settings.get(ShareSettings.RENEW_ACKNOWLEDGE));
        boolean isCommitted = settings.get(ShareSettings.ISOLATION_LEVEL) == ShareSettings.Isolation.READ_COMMITTED;
        try {
            return new SharePolicy(
                    settings,
                    rules,
                    isCommitted,
                    settings.get(QueueSettings.FILTER).map(Selector::parse),
                    null);
        } catch (InvalidSelectorException invalid) {
            return new SharePolicy(
                    settings,
                    rules,
                    isCommitted,
                    Optional.empty(),
                    QueueSettings.FILTER.name() + " is invalid. " + invalid.getMessage());
        }
    }

    ReadOptions readOptions(int maxBytes) {
        return (isCommitted ? ReadOptions.committed(maxBytes) : ReadOptions.uncommitted(maxBytes)).forClient();
    }
}
