package io.rookery.settings;

import io.rookery.runtime.Quoting;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A broker's file, with each key judged on its own.
 *
 * @param sound the keys to which there is no objection, with their texts
 * @param refusals why each of these keys stops a start
 * @param unused a warning for each key that would stop a start if anything used it
 * @param written the keys that a config provider has filled in, with their texts as the file has them
 */
public record CheckedFile(
        Map<String, String> sound,
        Map<String, String> refusals,
        Map<String, String> unused,
        Map<String, String> written) {
    public static CheckedFile of(Map<String, String> given) {
        Map<String, String> sound = new TreeMap<>();
        given.forEach((name, text) -> sound.put(name.strip(), ValueType.unpadded(text)));
        Map<String, String> refusals = new TreeMap<>();
        Map<String, String> written = new TreeMap<>();
        new ConfigProviders(sound)
                .fillFile(refusals::put)
                .forEach((name, filled) -> written.put(name, sound.put(name, filled)));
        var forPlugins = new PluginKeys(sound);
        sound.forEach((name, text) -> RefusedKeys.objection(name, text)
                .filter(objection -> !forPlugins.contains(name))
                .or(() -> SettingCatalog.brokerKey(name).flatMap(key -> key.objection(text)))
                .map(objection -> written.containsKey(name) ? objectionToFilled(name) : objection)
                .or(() -> TieredStorageSettings.objection(name, sound))
                .ifPresent(objection -> refusals.putIfAbsent(name, objection)));
        sound.keySet().removeAll(refusals.keySet());

        Optional<KeyUsage> usage = refusals.isEmpty() ? Optional.empty() : KeyUsage.of(sound);
        Map<String, String> unused = new TreeMap<>();
        for (String name : refusals.keySet()) {
            if (!isSecret(name) && usage.filter(known -> !known.matters(name)).isPresent()) {
                unused.put(
                        name,
                        "Ignoring %s: Rookery could not use it, and this broker does not need it."
                                .formatted(Quoting.quote(name)));
            }
        }
        refusals.keySet().removeAll(unused.keySet());
        written.keySet().retainAll(sound.keySet());
        return new CheckedFile(sound, refusals, unused, written);
    }

    /** The sound keys as the file has them, which give the same settings when they are checked again. */
    public Map<String, String> soundAsWritten() {
        Map<String, String> texts = new TreeMap<>(sound);
        texts.putAll(written);
        return texts;
    }

    /** Whether the broker does not know the key, and leaves it to its plug-ins. */
    public boolean isForPlugins(String name) {
        return new PluginKeys(sound).contains(name);
    }

    /** The texts may be secrets. */
    @Override
    public String toString() {
        return sound.keySet().toString();
    }

    private static String objectionToFilled(String name) {
        return SettingCatalog.brokerKey(name)
                .map(key -> "%s must be %s, and what its config provider gives is not. Correct it there."
                        .formatted(
                                name,
                                isSecret(name)
                                        ? "free of ${...} once it is filled in"
                                        : key.type().allowed()))
                .orElse(Quoting.quote(name)
                        + " asks for something that Rookery does not support. Remove it to start without that.");
    }

    /** The first key that was ignored as unused, and that a broker with these texts in force would need. */
    Optional<String> firstMissedUnder(Map<String, String> inForce) {
        return unused.keySet().stream()
                .filter(name -> !inForce.containsKey(name))
                .filter(name -> KeyUsage.of(inForce)
                        .filter(usage -> usage.matters(name))
                        .isPresent())
                .findFirst();
    }

    /** A placeholder in one shows that a step of the deployment has failed, whatever uses the secret. */
    private static boolean isSecret(String name) {
        return SettingCatalog.brokerKey(name)
                .filter(key -> key.type().dataType() == DataType.PASSWORD)
                .isPresent();
    }
}
