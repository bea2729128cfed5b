package io.rookery.broker.settings;

import io.rookery.protocol.Endpoint;
import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A broker's checked settings. For a topic setting, {@link #get} gives the value that topics have by default. */
public final class BrokerSettings {
    private final Map<String, String> given;
    private final Resolution values;
    private final Listeners listeners;

    private BrokerSettings(Map<String, String> given) {
        given.forEach(RefusedKeys::check);
        given.forEach(BrokerSettings::checkValue);
        this.given = given;
        this.values = Resolution.ofBroker(given);
        this.listeners = Listeners.of(values);
        CrossChecks.check(given, values);
    }

    /** Checks the settings, and throws a {@link StartupException} for the first thing that is wrong. */
    public static BrokerSettings of(Map<String, String> given) {
        Map<String, String> stripped = new TreeMap<>();
        given.forEach((name, text) -> stripped.put(name.strip(), text.strip()));
        return new BrokerSettings(stripped);
    }

    /** Reads a server.properties. The overrides win over it. */
    public static BrokerSettings load(Path file, Map<String, String> overrides) {
        Map<String, String> given = new LinkedHashMap<>(SettingsFile.read(file));
        given.putAll(overrides);
        return of(given);
    }

    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    public List<Endpoint> listeners() {
        return listeners.bound();
    }

    /** An empty host stands for this machine's name, and port 0 for the port that the listener was given. */
    public List<Endpoint> advertisedListeners() {
        return listeners.advertised();
    }

    public String interBrokerListener() {
        return listeners.interBroker();
    }

    public Optional<String> controlPlaneListener() {
        return listeners.controlPlane();
    }

    public List<Path> logDirectories() {
        return absolute(get(StorageSettings.LOG_DIRECTORIES));
    }

    public String zooKeeperConnect() {
        return get(ZooKeeperSettings.CONNECT).orElseThrow();
    }

    /** One line for each given key that has no effect. The command that read them from a person logs these. */
    public List<String> warnings() {
        return given.keySet().stream()
                .flatMap(name -> IgnoredKeys.warning(name).stream())
                .toList();
    }

    /** Every key that Rookery declares, by name, as it was given or as its default. */
    public List<SettingValue> describe() {
        return Catalog.BROKER_KEYS.values().stream()
                .map(key -> given.containsKey(key.name())
                        ? new SettingValue(key.name(), given.get(key.name()), SettingSource.STATIC_BROKER)
                        : new SettingValue(key.name(), key.defaultText(), SettingSource.DEFAULT))
                .toList();
    }

    Resolution values() {
        return values;
    }

    static List<Path> absolute(List<Path> paths) {
        return paths.stream().map(path -> path.toAbsolutePath().normalize()).toList();
    }

    private static void checkValue(String name, String text) {
        Optional.ofNullable(Catalog.BROKER_KEYS.get(name))
                .flatMap(key -> key.objection(text))
                .ifPresent(objection -> {
                    throw new StartupException(objection);
                });
    }
}
