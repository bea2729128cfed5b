package io.rookery.settings;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Every setting, found in the classes that declare them, so that none can be declared and then forgotten. */
final class SettingCatalog {
    private static final List<Class<?>> CORE_GROUPS = List.of(
            ClusterSettings.class,
            NetworkSettings.class,
            ConnectionSettings.class,
            AccessSettings.class,
            TlsSettings.class,
            LoginSettings.class,
            OAuthSettings.class,
            DelegationTokenSettings.class,
            PluginSettings.class,
            ZooKeeperSettings.class,
            RecordSettings.class,
            StorageSettings.class,
            ReplicationSettings.class,
            RetentionSettings.class,
            GroupSettings.class,
            ProducerSettings.class,
            TransactionSettings.class,
            LimitSettings.class,
            TieredStorageSettings.class,
            NoEffectSettings.class);

    static final List<FeatureSettings> FEATURES =
            ServiceLoader.load(FeatureSettings.class, SettingCatalog.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .sorted(Comparator.comparing(feature -> feature.getClass().getSimpleName()))
                    .toList();

    /** The features' come last, by their names. */
    static final List<Class<?>> GROUPS = Stream.<Class<?>>concat(
                    CORE_GROUPS.stream(), FEATURES.stream().map(Object::getClass))
            .toList();

    static final List<Setting<?>> ALL =
            GROUPS.stream().flatMap(group -> declaredIn(group).stream()).toList();

    /** These three are in the order of their names. */
    static final Map<String, Setting<?>> TOPIC_SETTINGS =
            byName(setting -> setting.isPerTopic() && !setting.isFamily());

    static final Map<String, Setting<?>> GROUP_SETTINGS = byName(Setting::isPerGroup);

    static final Map<String, SettingKey<?>> BROKER_KEYS = brokerKeys();

    private static final List<Setting<?>> FAMILIES =
            ALL.stream().filter(Setting::isFamily).toList();

    private static final Map<String, Setting<?>> OWNERS = owners();

    private SettingCatalog() {}

    /** One of {@link #TOPIC_SETTINGS}, or a member of a family. */
    static Optional<Setting<?>> topicSetting(String key) {
        Setting<?> plain = TOPIC_SETTINGS.get(key);
        return plain != null
                ? Optional.of(plain)
                : FAMILIES.stream()
                        .<Setting<?>>flatMap(family -> family.memberWithKey(key).stream())
                        .findFirst();
    }

    /** With the families as they are declared. */
    static List<String> topicKeys() {
        return Stream.concat(TOPIC_SETTINGS.keySet().stream(), FAMILIES.stream().map(Setting::name))
                .toList();
    }

    /** The setting that declares a broker key. Others may fall back to the same key. */
    static Setting<?> ownerOf(String brokerKey) {
        return requireNonNull(OWNERS.get(withoutListener(brokerKey)));
    }

    /** One of {@link #BROKER_KEYS}, or its form for one listener. */
    static Optional<SettingKey<?>> brokerKey(String name) {
        return ListenerKey.parse(name)
                .<SettingKey<?>>map(ListenerKey::key)
                .or(() -> Optional.ofNullable(BROKER_KEYS.get(name)));
    }

    /** As in Kafka, any key can be stored in its form for one listener. */
    static boolean isChangeable(String brokerKey) {
        return ListenerKey.parse(brokerKey).isPresent()
                || ownerOf(brokerKey)
                        .changeableKey()
                        .filter(key -> key.name().equals(brokerKey))
                        .isPresent();
    }

    static List<Setting<?>> declaredIn(Class<?> group) {
        return Arrays.stream(group.getFields())
                .<Setting<?>>map(SettingCatalog::constant)
                .toList();
    }

    private static String withoutListener(String name) {
        return ListenerKey.parse(name).map(key -> key.setting().name()).orElse(name);
    }

    private static Setting<?> constant(Field field) {
        try {
            return (Setting<?>) field.get(null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Map<String, Setting<?>> byName(Predicate<Setting<?>> wanted) {
        Map<String, Setting<?>> settings = new TreeMap<>();
        ALL.stream().filter(wanted).forEach(setting -> settings.put(setting.name(), setting));
        return Collections.unmodifiableMap(settings);
    }

    private static Map<String, Setting<?>> owners() {
        Map<String, Setting<?>> owners = new HashMap<>();
        ALL.forEach(setting -> setting.brokerKeys().forEach(key -> owners.putIfAbsent(key.name(), setting)));
        return Map.copyOf(owners);
    }

    private static Map<String, SettingKey<?>> brokerKeys() {
        Map<String, SettingKey<?>> keys = new TreeMap<>();
        ALL.forEach(setting -> setting.brokerKeys().forEach(key -> keys.put(key.name(), key)));
        return Collections.unmodifiableMap(keys);
    }
}
