package io.rookery.settings;

import io.rookery.runtime.Quoting;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** How settings are spelt in ZooKeeper. Kafka reads fewer spellings than Rookery, and does not start on the others. */
public final class StoredForm {
    private StoredForm() {}

    /** The same overrides with the same meaning. What Rookery cannot read stays as it is. */
    public static Map<String, String> ofTopic(Map<String, String> overrides) {
        return normalize(overrides, name -> SettingCatalog.topicSetting(name).map(Setting::key));
    }

    /** Likewise, for the settings of a broker or of the cluster. */
    public static Map<String, String> ofBroker(Map<String, String> stored) {
        return normalize(
                stored, name -> SettingCatalog.brokerKey(name).filter(key -> SettingCatalog.isChangeable(name)));
    }

    /** Why a client may not store this text, if it may not. */
    static Optional<String> objection(Setting<?> setting, SettingKey<?> key, String text) {
        // The missing entry may have been meant to be a policy, so it is not dropped unasked.
        if (setting == RetentionSettings.CLEANUP_POLICY && hasEmptyEntry(text)) {
            return Optional.of("%s is %s, which has an empty entry. Remove the comma, or name a policy there."
                    .formatted(key.name(), Quoting.quote(text)));
        }
        if (setting == NetworkSettings.ADVERTISED_LISTENERS
                && text.replace(',', ' ').isBlank()) {
            return Optional.of(
                    "advertised.listeners is empty, and Kafka would not start with that. Name the listeners, or delete it.");
        }
        return key.objection(text);
    }

    private static boolean hasEmptyEntry(String list) {
        return list.contains(",")
                && Arrays.stream(list.split(",", -1)).map(ValueType::unpadded).anyMatch(String::isEmpty);
    }

    private static Map<String, String> normalize(
            Map<String, String> texts, Function<String, Optional<SettingKey<?>>> keys) {
        Map<String, String> normalized = new TreeMap<>(texts);
        normalized.replaceAll((name, text) -> keys.apply(name)
                .filter(key -> key.objection(text).isEmpty())
                .map(key -> key.type().normalize(text))
                .orElse(text));
        return normalized;
    }
}
