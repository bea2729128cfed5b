package io.rookery.tiering.restore;

import io.rookery.settings.RetentionSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.tiering.policy.TieringSettings;
import java.util.Map;
import java.util.TreeMap;

/**
 * When a restored topic gets each of its settings.
 *
 * @param atCreation with these, nothing is served before the copy, and nothing deleted during it
 * @param afterCopy these go with the deletion of {@code rookery.remote.restore}
 * @param routes these come last, so that a route starts after the restored records and does not deliver them again
 */
public record RestoredSettings(
        Map<String, String> atCreation, Map<String, String> afterCopy, Map<String, String> routes) {
    /** From the old topic's own settings. Throttles are dropped, since they name the old cluster's replicas. */
    public static RestoredSettings of(Map<String, String> own) {
        var settings = new RestoredSettings(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
        own.forEach((key, value) -> {
            if (key.startsWith("rookery.route.")) {
                if (!key.endsWith(".from.beginning")) {
                    settings.routes.put(key, value);
                }
            } else if (key.matches("(local\\.)?retention\\.(ms|bytes)|remote\\.log\\.copy\\.disable")) {
                settings.afterCopy.put(key, value);
            } else if (!key.endsWith(".throttled.replicas")) {
                settings.atCreation.put(key, value);
            }
        });
        // The bucket does not know the old brokers' defaults, and the new ones' must not delete what has been restored.
        settings.atCreation.put(RetentionSettings.RETENTION_MS.name(), "-1");
        settings.atCreation.put(RetentionSettings.RETENTION_BYTES.name(), "-1");
        settings.atCreation.put(TieredStorageSettings.REMOTE_STORAGE.name(), "true");
        settings.atCreation.put(TieringSettings.RESTORE.name(), "true");
        return settings;
    }

    /** Whether the old topic left its retention to its brokers, so that the new one has none. */
    public boolean lacksRetention() {
        return !afterCopy.containsKey(RetentionSettings.RETENTION_MS.name());
    }
}
