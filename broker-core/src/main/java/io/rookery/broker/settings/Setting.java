package io.rookery.broker.settings;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one declaration of a setting. Its validation, its description and its line in the manual all come from here. */
public final class Setting<T> {
    private final Key<T> key;
    private final boolean perTopic;
    private final String documentation;
    private final List<Key<T>> synonyms;
    private final boolean actedOn;

    private Setting(Key<T> key, boolean perTopic, String documentation, List<Key<T>> synonyms, boolean actedOn) {
        this.key = key;
        this.perTopic = perTopic;
        this.documentation = documentation;
        this.synonyms = synonyms;
        this.actedOn = actedOn;
    }

    /** Without a default, a setting is either optional or takes a synonym's. */
    static <T> Setting<T> broker(String name, ValueType<T> type, @Nullable Object byDefault, String documentation) {
        return new Setting<>(newKey(name, type, byDefault), false, documentation, List.of(), true);
    }

    static <T> Setting<T> topic(String name, ValueType<T> type, Object byDefault, String documentation) {
        return new Setting<>(newKey(name, type, byDefault), true, documentation, List.of(), true);
    }

    /** Falls back to a key of the broker that has the same type and default. */
    Setting<T> orElse(String name) {
        return orElse(name, key.type(), key.defaultText());
    }

    Setting<T> orElse(String name, ValueType<T> type, @Nullable Object byDefault) {
        return orElse(newKey(name, type, byDefault));
    }

    Setting<T> orElse(Key<T> synonym) {
        List<Key<T>> more = Stream.concat(synonyms.stream(), Stream.of(synonym)).toList();
        return new Setting<>(key, perTopic, documentation, more, actedOn);
    }

    /** Checked and stored, but without effect, which a warning tells whoever sets it. */
    Setting<T> notActedOn() {
        return new Setting<>(key, perTopic, documentation, synonyms, false);
    }

    public String name() {
        return key.name();
    }

    Key<T> key() {
        return key;
    }

    boolean isPerTopic() {
        return perTopic;
    }

    boolean isActedOn() {
        return actedOn;
    }

    String documentation() {
        return documentation;
    }

    List<Key<T>> synonyms() {
        return synonyms;
    }

    /** The names that a broker's file can set this by, strongest first. */
    List<Key<T>> brokerKeys() {
        return perTopic
                ? synonyms
                : Stream.concat(Stream.of(key), synonyms.stream()).toList();
    }

    /** The value on a broker that was given these texts, which have been checked. */
    Resolved<T> resolve(Map<String, String> given) {
        for (Key<T> candidate : brokerKeys()) {
            String text = given.get(candidate.name());
            if (text != null) {
                return Resolved.of(candidate, text, SettingSource.STATIC_BROKER);
            }
        }
        Key<T> withDefault = Stream.concat(Stream.of(key), synonyms.stream())
                .filter(candidate -> candidate.defaultText() != null)
                .findFirst()
                .orElse(key);
        return Resolved.of(withDefault, Objects.toString(withDefault.defaultText(), ""), SettingSource.DEFAULT);
    }

    private static <T> Key<T> newKey(String name, ValueType<T> type, @Nullable Object byDefault) {
        return new Key<>(name, type, byDefault == null ? null : byDefault.toString());
    }
}
