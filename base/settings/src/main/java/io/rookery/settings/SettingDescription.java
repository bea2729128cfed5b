package io.rookery.settings;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * All that clients can learn of a setting.
 *
 * @param synonyms the values that it has from each source and under each name, strongest first
 * @param sensitive whether its value is withheld
 */
public record SettingDescription(
        SettingValue inForce,
        List<SettingValue> synonyms,
        DataType type,
        boolean readOnly,
        boolean sensitive,
        String documentation) {
    public String name() {
        return inForce.name();
    }

    /** With this in place of the declared default. */
    public SettingDescription withDefault(String text) {
        UnaryOperator<SettingValue> replace = value ->
                value.source() == SettingSource.DEFAULT ? new SettingValue(value.name(), text, value.source()) : value;
        return new SettingDescription(
                replace.apply(inForce),
                synonyms.stream().map(replace).toList(),
                type,
                readOnly,
                sensitive,
                documentation);
    }

    /** Other software stored it, so it may be a secret. It is listed all the same, or tools could not delete it. */
    static SettingDescription passedOver(String name, SettingSource source) {
        var withheld = new SettingValue(name, null, source);
        return new SettingDescription(
                withheld, List.of(withheld), DataType.UNKNOWN, false, true, "Stored, but passed over by Rookery.");
    }
}
