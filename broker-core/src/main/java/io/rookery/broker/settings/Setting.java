package io.rookery.broker.settings;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one declaration of a setting. Its validation, its description and its line in the manual all come from here. */
public final class Setting<T> {
    private final Key<T> key;
    private final boolean perTopic;
    private final String documentation;
    private final List<Key<T>> synonyms;
    private final boolean actedOn;
    private final boolean changeable;

    private Setting(
            Key<T> key,
            boolean perTopic,
            String documentation,
            List<Key<T>> synonyms,
            boolean actedOn,
            boolean changeable) {
        this.key = key;
        this.perTopic = perTopic;
        this.documentation = documentation;
        this.synonyms = synonyms;
        this.actedOn = actedOn;
        this.changeable = changeable;
    }

    /** Without a default, a setting is either optional or takes a synonym's. */
    static <T> Setting<T> broker(String name, ValueType<T> type, @Nullable Object byDefault, String documentation) {
        return new Setting<>(newKey(name, type, byDefault), false, documentation, List.of(), true, false);
    }

    static <T> Setting<T> topic(String name, ValueType<T> type, Object byDefault, String documentation) {
        return new Setting<>(newKey(name, type, byDefault), true, documentation, List.of(), true, true);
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
        return new Setting<>(key, perTopic, documentation, more, actedOn, changeable);
    }

    /** Checked and stored, but without effect, which a warning tells whoever sets it. */
    Setting<T> notActedOn() {
        return new Setting<>(key, perTopic, documentation, synonyms, false, changeable);
    }

    /** Its first broker key can be set on a running cluster. Whoever acts on it must follow {@link SettingsInForce}. */
    Setting<T> changeable() {
        return new Setting<>(key, perTopic, documentation, synonyms, actedOn, true);
    }

    /** For a topic setting whose default, unlike the others', only a broker's file can set. */
    Setting<T> withFixedDefault() {
        return new Setting<>(key, perTopic, documentation, synonyms, actedOn, false);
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

    /** Kafka takes only the first, so a stored synonym would be lost on it. */
    Optional<Key<T>> changeableKey() {
        return brokerKeys().stream().findFirst().filter(first -> changeable);
    }

    /** The value on a broker with these layers, strongest first. */
    Resolved<T> resolve(List<Layer> layers) {
        for (Layer layer : layers) {
            for (Key<T> candidate : brokerKeys()) {
                String text = layer.texts().get(candidate.name());
                if (text != null) {
                    return Resolved.of(candidate, text, layer.source());
                }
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
