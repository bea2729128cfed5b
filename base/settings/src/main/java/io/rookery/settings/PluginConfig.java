package io.rookery.settings;

import java.util.BitSet;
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
        // All are found before any is replaced: hiding the user admin first would leave the rest of admin-secret.
        var hidden = new BitSet();
        for (String secret : settings.secrets()) {
            if (secret.length() >= SHORTEST_SECRET) {
                for (int at = message.indexOf(secret); at >= 0; at = message.indexOf(secret, at + 1)) {
                    hidden.set(at, at + secret.length());
                }
            }
        }
        var shown = new StringBuilder();
        int end = 0;
        for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(end)) {
            shown.append(message, end, start).append("[hidden]");
            end = hidden.nextClearBit(start);
        }
        return shown.append(message, end, message.length()).toString();
    }
}
