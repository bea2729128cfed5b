package io.rookery.settings;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker's settings as its plug-ins are given them. */
public final class PluginConfig {
    /** A key that the broker knows. */
    public record Declared(DataType type, @Nullable String defaultText) {}

    private static final int SHORTEST_SECRET = 4;

    private PluginConfig() {}

    /** Every key that is set, known or not, with its placeholders filled in. */
    public static Map<String, String> originals(BrokerSettings settings) {
        return settings.texts();
    }

    public static Map<String, Declared> declared() {
        Map<String, Declared> declared = new TreeMap<>();
        Stream.concat(SettingCatalog.BROKER_KEYS.values().stream(), KafkaOnlyKeys.BY_NAME.values().stream())
                .forEach(key -> declared.put(key.name(), new Declared(key.type().dataType(), key.defaultText())));
        return declared;
    }

    /** For a plug-in's own words, which may repeat a secret or what a config provider has given. */
    public static String withoutSecrets(BrokerSettings settings, String message) {
        String shown = message;
        for (String secret : settings.secrets()) {
            if (secret.length() >= SHORTEST_SECRET) {
                shown = shown.replace(secret, "[hidden]");
            }
        }
        return shown;
    }
}
