package io.rookery.settings;

import io.rookery.runtime.Quoting;
import io.rookery.runtime.SecretPlaceholders;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One name under which a setting can be given. Synonyms may differ in unit, so each has its own type. */
record SettingKey<T>(
        String name, ValueType<T> type, @Nullable String defaultText) {
    /** Why the text will not do, if it will not. */
    Optional<String> objection(String text) {
        if (type.dataType() == DataType.PASSWORD) {
            return SecretPlaceholders.objection(name, text);
        }
        return type.read(text).isPresent()
                ? Optional.empty()
                : Optional.of("%s is %s, but it must be %s.".formatted(name, Quoting.quote(text), type.allowed()));
    }

    T read(String checkedText) {
        return type.read(checkedText).orElseThrow();
    }
}
