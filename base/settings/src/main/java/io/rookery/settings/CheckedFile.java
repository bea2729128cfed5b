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
 */
public record CheckedFile(Map<String, String> sound, Map<String, String> refusals, Map<String, String> unused) {
    public static CheckedFile of(Map<String, String> given) {
        Map<String, String> sound = new TreeMap<>();
        given.forEach((name, text) -> sound.put(name.strip(), ValueType.unpadded(text)));
        Map<String, String> refusals = new TreeMap<>();
        sound.forEach((name, text) -> RefusedKeys.objection(name, text)
                .or(() -> SettingCatalog.brokerKey(name).flatMap(key -> key.objection(text)))
                .ifPresent(objection -> refusals.put(name, objection)));
        sound.keySet().removeAll(refusals.keySet());

        Optional<KeyUsage> usage = refusals.isEmpty() ? Optional.empty() : KeyUsage.of(sound);
        Map<String, String> unused = new TreeMap<>();
        for (String name : refusals.keySet()) {
            boolean isUnused = name.equalsIgnoreCase(RefusedKeys.PROVIDERS)
                    ? given.values().stream().noneMatch(text -> text.contains("${"))
                    : !isSecret(name)
                            && usage.filter(known -> !known.matters(name)).isPresent();
            if (isUnused) {
                unused.put(
                        name,
                        "Ignoring %s: Rookery could not use it, and this broker does not need it."
                                .formatted(Quoting.quote(name)));
            }
        }
        refusals.keySet().removeAll(unused.keySet());
        return new CheckedFile(sound, refusals, unused);
    }

    /** The first key that was ignored as unused, and that a broker with these texts in force would need. */
    Optional<String> firstMissedUnder(Map<String, String> inForce) {
        return unused.keySet().stream()
                .filter(name -> !inForce.containsKey(name) && !name.equalsIgnoreCase(RefusedKeys.PROVIDERS))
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
