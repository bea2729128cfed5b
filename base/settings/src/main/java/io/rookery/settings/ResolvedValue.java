package io.rookery.settings;

/** The value in force for a setting, the text that it was read from, and where that came from. */
record ResolvedValue<T>(T value, String text, SettingSource source) {
    static <T> ResolvedValue<T> of(SettingKey<T> key, String checkedText, SettingSource source) {
        return new ResolvedValue<>(key.read(checkedText), key.type().normalize(checkedText), source);
    }

    /** As clients expect it: a number in the setting's own unit, a flag in lower case, a list without spaces. */
    SettingValue describe(String name) {
        boolean scalar = value instanceof Number || value instanceof Boolean;
        return new SettingValue(name, scalar ? value.toString() : text.replaceAll("\\s*,\\s*", ","), source);
    }
}
