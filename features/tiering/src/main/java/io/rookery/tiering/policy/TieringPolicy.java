package io.rookery.tiering.policy;

import io.rookery.log.LogConfig;
import io.rookery.replication.replica.Replica;
import io.rookery.settings.CleanupPolicy;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.settings.TopicSettings;

/** A topic's settings, as tiering reads them. */
public record TieringPolicy(TopicSettings settings) {
    private static final long AS_TOTAL = -2;

    public static TieringPolicy of(Replica replica) {
        return new TieringPolicy(replica.policy().settings(TopicSettings.class));
    }

    /** If neither this nor {@link #discards} holds, the settings may have been lost, and remote data is only read. */
    public boolean isEnabled() {
        return settings.get(TieredStorageSettings.REMOTE_STORAGE);
    }

    public boolean copies() {
        return TieredStorageSettings.copies(settings);
    }

    public boolean discards() {
        // A stored text that cannot be read counts as false, but may have been meant to keep tiering on.
        String enable = settings.overrides().getOrDefault(TieredStorageSettings.REMOTE_STORAGE.name(), "false");
        return enable.strip().equalsIgnoreCase("false") && settings.get(TieredStorageSettings.REMOTE_DELETE_ON_DISABLE);
    }

    public boolean awaitsRestore() {
        return isEnabled() && settings.get(TieringSettings.RESTORE);
    }

    public long rollMillis() {
        return settings.get(TieringSettings.ROLL_MS);
    }

    /** Over both tiers. */
    public LogConfig.Retention total() {
        return settings.get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.DELETE)
                ? new LogConfig.Retention(
                        settings.get(RetentionSettings.RETENTION_MS), settings.get(RetentionSettings.RETENTION_BYTES))
                : LogConfig.Retention.FOREVER;
    }

    public LogConfig.Retention local() {
        long millis = settings.get(TieredStorageSettings.LOCAL_RETENTION_MS);
        long bytes = settings.get(TieredStorageSettings.LOCAL_RETENTION_BYTES);
        return new LogConfig.Retention(
                millis == AS_TOTAL ? total().millis() : millis, bytes == AS_TOTAL ? total().bytes() : bytes);
    }
}
