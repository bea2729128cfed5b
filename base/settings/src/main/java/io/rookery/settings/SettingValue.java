package io.rookery.settings;

import org.jspecify.annotations.Nullable;

/** A setting as clients are told of it. The value is null if nothing sets it and it has no default. */
public record SettingValue(String name, @Nullable String value, SettingSource source) {}
