package io.rookery.settings;

import java.util.Map;

/** The checked texts that one source gives to keys of a broker. */
record SettingLayer(SettingSource source, Map<String, String> texts) {}
