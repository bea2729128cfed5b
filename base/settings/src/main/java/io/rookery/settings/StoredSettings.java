package io.rookery.settings;

import static java.util.Objects.requireNonNull;

import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The broker settings in ZooKeeper that concern one broker, as they are stored. */
public record StoredSettings(Map<String, String> own, Map<String, String> cluster) {
    public static final StoredSettings NONE = new StoredSettings(Map.of(), Map.of());

    /** The names that a broker passes over, or that have no effect. Kafka may have stored them. */
    public List<String> withoutEffect() {
        return Stream.of(own, cluster)
                .flatMap(texts -> texts.entrySet().stream())
                .filter(entry -> changeableKey(entry.getKey()).isEmpty()
                        || !SettingCatalog.ownerOf(entry.getKey()).isActedOn())
                .map(entry -> Quoting.quote(entry.getKey()))
                .distinct()
                .sorted()
                .toList();
    }

    /** A message for each value that cannot be read. */
    List<String> problems(ConfigProviders providers) {
        return Stream.of(own, cluster)
                .flatMap(texts -> texts.entrySet().stream())
                .map(entry -> Map.entry(
                        entry.getKey(), providers.fillStored(entry.getKey(), entry.getValue(), entry.getValue())))
                .flatMap(entry -> problem(entry).stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** One that only repeats the file is not missed. */
    List<String> vitalButUnusable(Map<String, String> file, ConfigProviders providers) {
        Map<String, String> inForce = new TreeMap<>(cluster);
        inForce.putAll(own);
        return inForce.entrySet().stream()
                .filter(entry -> isVital(entry.getKey(), entry.getValue()))
                .filter(entry -> (!own.containsKey(entry.getKey()) && isPassedOverForCluster(entry.getKey()))
                        || StoredPasswords.decrypt(file, entry.getKey(), entry.getValue())
                                .map(text -> providers.fillStored(entry.getKey(), entry.getValue(), text))
                                .filter(text -> isUsable(Map.entry(entry.getKey(), text)))
                                .isEmpty())
                .filter(entry -> !entry.getValue().strip().equals(file.get(entry.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    List<SettingLayer> layersOver(Map<String, String> file) {
        return layersOver(file, ConfigProviders.NONE);
    }

    /** Strongest first. */
    List<SettingLayer> layersOver(Map<String, String> file, ConfigProviders providers) {
        Map<String, String> defaults = usable(open(file, providers, cluster));
        defaults.keySet().removeIf(StoredSettings::isPassedOverForCluster);
        return List.of(
                new SettingLayer(SettingSource.DYNAMIC_BROKER, usable(open(file, providers, own))),
                new SettingLayer(SettingSource.DYNAMIC_CLUSTER, defaults),
                new SettingLayer(SettingSource.STATIC_BROKER, file));
    }

    private static Map<String, String> open(
            Map<String, String> file, ConfigProviders providers, Map<String, String> stored) {
        Map<String, String> plain = StoredPasswords.decrypt(file, stored);
        plain.replaceAll((name, text) -> providers.fillStored(name, requireNonNull(stored.get(name)), text));
        return plain;
    }

    private static boolean isVital(String name, String text) {
        return ListenerChanges.concerns(name)
                && (SettingCatalog.brokerKey(name).isPresent()
                        ? SettingCatalog.ownerOf(name).isActedOn()
                        : RefusedKeys.objection(name, text).isPresent());
    }

    private static boolean isPassedOverForCluster(String name) {
        return ListenerChanges.concerns(name) && !TlsSettings.namesStore(name);
    }

    private static Map<String, String> usable(Map<String, String> texts) {
        Map<String, String> usable = new TreeMap<>();
        for (Map.Entry<String, String> entry : texts.entrySet()) {
            if (isUsable(entry)) {
                usable.put(entry.getKey(), entry.getValue());
            } else {
                changeableKey(entry.getKey())
                        .flatMap(key -> UnreadableValues.substitute(SettingCatalog.ownerOf(key.name())))
                        .ifPresent(keeping -> usable.put(entry.getKey(), keeping));
            }
        }
        return usable;
    }

    private static Optional<String> problem(Map.Entry<String, String> entry) {
        return changeableKey(entry.getKey())
                .flatMap(key -> UnreadableValues.problem(SettingCatalog.ownerOf(key.name()), key, entry.getValue()));
    }

    private static Optional<SettingKey<?>> changeableKey(String name) {
        return SettingCatalog.brokerKey(name).filter(key -> SettingCatalog.isChangeable(name));
    }

    static boolean isUsable(Map.Entry<String, String> entry) {
        return changeableKey(entry.getKey()).isPresent() && problem(entry).isEmpty();
    }
}
