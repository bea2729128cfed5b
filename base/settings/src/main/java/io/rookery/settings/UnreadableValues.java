package io.rookery.settings;

import java.util.Map;
import java.util.Optional;

/** What stands in for a stored value that cannot be read. Its writer may have meant to keep more than the default does. */
final class UnreadableValues {
    private static final String LONGEST = String.valueOf(Long.MAX_VALUE);
    private static final Map<Setting<?>, String> KEEPING = Map.of(
            RetentionSettings.CLEANUP_POLICY,
            "",
            RetentionSettings.RETENTION_MS,
            "-1",
            RetentionSettings.RETENTION_BYTES,
            "-1",
            RetentionSettings.MIN_COMPACTION_LAG_MS,
            LONGEST,
            RetentionSettings.MAX_COMPACTION_LAG_MS,
            LONGEST,
            RetentionSettings.DELETE_RETENTION_MS,
            LONGEST);

    private UnreadableValues() {}

    /** Empty if the setting removes no records, so that the inherited value will do. */
    static Optional<String> substitute(Setting<?> setting) {
        return Optional.ofNullable(KEEPING.get(setting));
    }

    /** Cause, consequence and cure, if the text cannot be read. */
    static Optional<String> problem(Setting<?> setting, SettingKey<?> key, String text) {
        return key.objection(text)
                .map(objection -> "%s Set it again, or delete it. Until then %s, and Kafka might not start with it."
                        .formatted(
                                objection,
                                KEEPING.containsKey(setting) ? "it removes no records" : "it is passed over"));
    }
}
