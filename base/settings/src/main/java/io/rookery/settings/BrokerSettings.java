package io.rookery.settings;

import io.rookery.protocol.Endpoint;
import io.rookery.protocol.MinimumIsr;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker's checked settings. For a topic setting, {@link #get} gives the value that topics have by default. */
public final class BrokerSettings {
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"");

    private final CheckedFile file;
    private final ConfigProviders providers;
    private final StoredSettings stored;
    private final Map<String, String> localDefaults;
    private final List<SettingLayer> layers;
    private final ResolvedSettings values;
    private final Listeners listeners;
    private final Listeners fileListeners;
    private final Optional<String> listenerConflict;

    private BrokerSettings(
            CheckedFile file,
            ConfigProviders providers,
            StoredSettings stored,
            Map<String, String> localDefaults,
            Listeners fileListeners,
            Listeners earlier) {
        this.file = file;
        this.providers = providers;
        this.stored = stored;
        this.localDefaults = localDefaults;
        this.layers = Stream.concat(
                        stored.layersOver(file.sound(), providers).stream(),
                        Stream.of(new SettingLayer(SettingSource.DEFAULT, localDefaults)))
                .toList();
        this.values = ResolvedSettings.ofBroker(layers);
        this.fileListeners = fileListeners;
        Listeners parsed = earlier;
        Optional<String> conflict = Optional.empty();
        try {
            parsed = Listeners.of(values);
        } catch (StartupException refused) {
            conflict = Optional.ofNullable(refused.getMessage());
        }
        this.listeners = parsed;
        this.listenerConflict = conflict;
    }

    /** Checks the settings, and throws a {@link StartupException} for the first thing that is wrong. */
    public static BrokerSettings of(Map<String, String> given) {
        CheckedFile file = CheckedFile.of(given);
        file.refusals().values().stream().findFirst().ifPresent(refusal -> {
            throw new StartupException(refusal);
        });
        Listeners listeners = Listeners.of(ResolvedSettings.ofBroker(StoredSettings.NONE.layersOver(file.sound())));
        var settings = new BrokerSettings(
                file, new ConfigProviders(file.sound()), StoredSettings.NONE, Map.of(), listeners, listeners);
        CrossChecks.check(file.sound(), settings.values);
        return settings;
    }

    /** Reads a server.properties. The overrides win over it. */
    public static BrokerSettings load(Path file, Map<String, String> overrides) {
        return of(read(file, overrides));
    }

    /** What {@link #load} would check. */
    public static Map<String, String> read(Path file, Map<String, String> overrides) {
        Map<String, String> given = new TreeMap<>(SettingsFile.read(file));
        given.putAll(overrides);
        return given;
    }

    /** Why this setting has no effect, if it has none. */
    public static Optional<String> whyIgnored(String name) {
        return IgnoredKeys.warning(name.strip());
    }

    /** The same file, under these stored settings in place of any earlier ones. Listeners that do not fit together stay as they were. */
    public BrokerSettings with(StoredSettings nowStored) {
        return nowStored.equals(stored)
                ? this
                : new BrokerSettings(file, providers, nowStored, localDefaults, fileListeners, listeners);
    }

    /** With the default of log.dirs decided from what is on this disk. Throws a {@link StartupException} if it cannot be. */
    public BrokerSettings locateLogs(Disk disk) {
        return locateLogs(disk, System.getProperty("user.home"));
    }

    BrokerSettings locateLogs(Disk disk, String home) {
        return areLogsLocated()
                ? this
                : new BrokerSettings(
                        file,
                        providers,
                        stored,
                        Map.of("log.dir", DefaultLogDirectory.choose(disk, home).toString()),
                        fileListeners,
                        listeners);
    }

    /** Whether the data is in Kafka's temporary folder, and nobody has said that it should be. */
    public boolean keepsLogsInTemporaryFolder() {
        return localDefaults.containsValue(DefaultLogDirectory.KAFKAS.toString());
    }

    /** The stored settings that Rookery passes over, and without which the broker would be at another address, or open. */
    public List<String> missedStoredSettings() {
        return stored.vitalButUnusable(file.sound(), providers);
    }

    /** Why the listeners cannot be as the stored settings want them, if they cannot. No listener is opened then. */
    public Optional<String> listenerObstacle() {
        List<String> missed =
                missedStoredSettings().stream().map(Quoting::quote).toList();
        if (!missed.isEmpty()) {
            return Optional.of(
                    "Rookery cannot use these stored settings, password.encoder.secret does not open them, or no config provider of server.properties fills them in: %s. Delete them, or set them again for this broker."
                            .formatted(String.join(", ", missed)));
        }
        return listenerConflict.or(() -> file.firstMissedUnder(texts())
                .map(name ->
                        "Rookery cannot use %s in server.properties, and without it a stored listener might be open. Correct or remove it, and restart the broker."
                                .formatted(Quoting.quote(name))));
    }

    /** A message for each fault in the stored settings, which other software or an earlier release may have left. */
    public List<String> storedProblems() {
        Optional<String> conflict = BrokerChanges.newConflict(withoutStored(), this)
                .map(found -> found + " Change one of them: Kafka would drop the stored settings, or not start.");
        return Stream.concat(stored.problems(providers).stream(), conflict.stream())
                .toList();
    }

    public StoredSettings stored() {
        return stored;
    }

    public boolean hasTopicDefaultsOf(BrokerSettings other) {
        return SettingCatalog.TOPIC_SETTINGS.values().stream()
                .allMatch(setting -> ifSet(setting).equals(other.ifSet(setting)));
    }

    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** Empty unless somebody has set it, for a setting whose default depends on the circumstances. */
    public <T> Optional<T> ifSet(Setting<T> setting) {
        return values.ifGiven(setting);
    }

    public MinimumIsr minimumIsr() {
        return values.minimumIsr();
    }

    /** For each setting that is left at a default which is not Kafka's, its broker key and the difference. */
    public Map<String, String> differencesFromKafka() {
        Map<String, String> differences = new TreeMap<>();
        SettingCatalog.ALL.stream()
                .filter(setting -> !values.isGiven(setting))
                .forEach(setting -> setting.differenceFromKafka()
                        .ifPresent(text -> differences.put(
                                setting.brokerKeys().stream()
                                        .map(SettingKey::name)
                                        .findFirst()
                                        .orElse(setting.name()),
                                text)));
        return differences;
    }

    /** What is set for this listener alone, as listener.name.NAME.KEY. */
    public <T> Optional<T> forListener(String listener, Setting<T> setting) {
        return layers.stream()
                .flatMap(layer -> layer.texts().entrySet().stream())
                .filter(entry -> ListenerKey.parse(entry.getKey())
                        .filter(key -> key.setting().equals(setting) && key.concerns(listener))
                        .isPresent())
                .findFirst()
                .map(entry -> setting.key().read(entry.getValue()));
    }

    public List<Endpoint> listeners() {
        return listeners.bound();
    }

    /** An empty host stands for this machine's name, and port 0 for the port that the listener was given. */
    public List<Endpoint> advertisedListeners() {
        return listeners.advertised();
    }

    /** The same file, with nothing stored over it. */
    public BrokerSettings withoutStored() {
        return with(StoredSettings.NONE);
    }

    /** A broker does not start without such a listener. Any other is only stored, so the file could not cure its faults. */
    public boolean isRequired(Endpoint listener) {
        return joinsBrokers(listener.listener()) || fileListeners.bound().contains(listener);
    }

    /** Whether brokers connect to each other through the listener. */
    public boolean joinsBrokers(String listener) {
        return listener.equals(interBrokerListener()) || controlPlaneListener().equals(Optional.of(listener));
    }

    public ListenerSecurityKeys securityOf(Endpoint listener) {
        return ListenerSecurityKeys.of(this, listener);
    }

    public String interBrokerListener() {
        return listeners.interBroker();
    }

    public Optional<String> controlPlaneListener() {
        return listeners.controlPlane();
    }

    /** Only after {@link #locateLogs}, since the default depends on what is on the disk. */
    public List<Path> logDirectories() {
        if (!areLogsLocated()) {
            throw new IllegalStateException("The default of log.dirs has not been decided");
        }
        return absolute(get(StorageSettings.LOG_DIRECTORIES));
    }

    public String zooKeeperConnect() {
        return get(ZooKeeperSettings.CONNECT).orElseThrow();
    }

    /** One line for each given key that has no effect. The command that read them from a person logs these. */
    public List<String> warnings() {
        List<String> forPlugins = keysForPlugins();
        return Stream.concat(
                        file.unused().values().stream(),
                        file.sound().keySet().stream()
                                .filter(name -> !forPlugins.contains(name))
                                .flatMap(name -> IgnoredKeys.warning(name).or(() -> strayListenerKey(name)).stream()))
                .toList();
    }

    /** The keys of the file that the broker does not know, and leaves to its plug-ins. */
    public List<String> keysForPlugins() {
        return file.sound().keySet().stream()
                .filter(new PluginKeys(file.sound())::contains)
                .toList();
    }

    /** The secrets, what config providers have given, and what may be a plug-in's password. */
    List<String> secrets() {
        Stream<String> filled = file.written().keySet().stream()
                .filter(name -> !isNumberOrFlag(name))
                .map(file.sound()::get);
        Stream<String> passwords = texts().entrySet().stream()
                .filter(entry -> SettingCatalog.brokerKey(entry.getKey())
                        .map(key -> key.type().dataType() == DataType.PASSWORD)
                        .orElse(entry.getKey().matches("(?i).*(password|secret).*")))
                .map(Map.Entry::getValue);
        // A login module's options are secrets one by one.
        return Stream.concat(filled, passwords)
                .flatMap(text -> Stream.concat(
                        Stream.of(text), QUOTED.matcher(text).results().map(found -> found.group(1))))
                .toList();
    }

    /** Whether a config provider fills in any stored setting. What is wrong with a listener may then tell of its value. */
    public boolean fillsInStoredSettings() {
        return Stream.of(stored.own(), stored.cluster())
                .flatMap(texts -> StoredPasswords.decrypt(file.sound(), texts).values().stream())
                .anyMatch(providers::areAskedBy);
    }

    /** Why a client may not store this secret, if it may not. The answer does not tell what a provider has or lacks. */
    Optional<String> objectionToSecret(String name, String text) {
        return providers.areAskedBy(text)
                ? ClientPlaceholders.objectionToSecret(name, text)
                : SettingCatalog.brokerKey(name).flatMap(key -> key.objection(text));
    }

    /** For clients: with the placeholders in place of their values, but for the file's numbers and flags, which tools parse. */
    List<SettingLayer> shownLayers() {
        return layers.stream()
                .map(layer -> {
                    Map<String, String> shown = new TreeMap<>(layer.texts());
                    shown.replaceAll((name, text) -> switch (layer.source()) {
                        case STATIC_BROKER ->
                            isNumberOrFlag(name) ? text : file.written().getOrDefault(name, text);
                        case DYNAMIC_BROKER -> placeholderOr(stored.own().get(name), text);
                        case DYNAMIC_CLUSTER -> placeholderOr(stored.cluster().get(name), text);
                        default -> text;
                    });
                    return new SettingLayer(layer.source(), shown);
                })
                .toList();
    }

    private String placeholderOr(@Nullable String written, String text) {
        return written != null && providers.areAskedBy(written) ? written : text;
    }

    private static boolean isNumberOrFlag(String name) {
        return SettingCatalog.brokerKey(name)
                .filter(key -> Set.of(DataType.BOOLEAN, DataType.SHORT, DataType.INT, DataType.LONG, DataType.DOUBLE)
                        .contains(key.type().dataType()))
                .isPresent();
    }

    List<SettingLayer> layers() {
        return layers;
    }

    /** Each key that is set, with its strongest text. */
    Map<String, String> texts() {
        Map<String, String> texts = new TreeMap<>();
        layers.forEach(layer -> layer.texts().forEach(texts::putIfAbsent));
        return texts;
    }

    ResolvedSettings values() {
        return values;
    }

    static List<Path> absolute(List<Path> paths) {
        return paths.stream().map(path -> path.toAbsolutePath().normalize()).toList();
    }

    private boolean areLogsLocated() {
        return values.isGiven(StorageSettings.LOG_DIRECTORIES) || !localDefaults.isEmpty();
    }

    private Optional<String> strayListenerKey(String name) {
        return ListenerKey.parse(name)
                .filter(key -> listeners().stream().map(Endpoint::listener).noneMatch(key::counts))
                .map(key -> "Ignoring %s: it names none of this broker's listeners%s."
                        .formatted(
                                Quoting.quote(name),
                                LoginSettings.needsMechanism(key.setting()) ? " together with a mechanism" : ""));
    }
}
