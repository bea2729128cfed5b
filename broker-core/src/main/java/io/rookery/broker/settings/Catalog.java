package io.rookery.broker.settings;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every setting, found in the classes that declare them, so that none can be declared and then forgotten. */
final class Catalog {
    static final List<Class<?>> GROUPS = List.of(
            ClusterSettings.class,
            NetworkSettings.class,
            ZooKeeperSettings.class,
            RecordSettings.class,
            StorageSettings.class,
            ReplicationSettings.class,
            RetentionSettings.class,
            GroupSettings.class,
            ProducerSettings.class,
            TieredStorageSettings.class);

    static final List<Setting<?>> ALL =
            GROUPS.stream().flatMap(group -> declaredIn(group).stream()).toList();

    /** Both of these are in the order of their names. */
    static final Map<String, Setting<?>> TOPIC_SETTINGS = topicSettings();

    static final Map<String, Key<?>> BROKER_KEYS = brokerKeys();

    private Catalog() {}

    static List<Setting<?>> declaredIn(Class<?> group) {
        return Arrays.stream(group.getFields())
                .<Setting<?>>map(Catalog::constant)
                .toList();
    }

    private static Setting<?> constant(Field field) {
        try {
            return (Setting<?>) field.get(null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Map<String, Setting<?>> topicSettings() {
        Map<String, Setting<?>> settings = new TreeMap<>();
        ALL.stream().filter(Setting::isPerTopic).forEach(setting -> settings.put(setting.name(), setting));
        return Collections.unmodifiableMap(settings);
    }

    private static Map<String, Key<?>> brokerKeys() {
        Map<String, Key<?>> keys = new TreeMap<>();
        ALL.forEach(setting -> setting.brokerKeys().forEach(key -> keys.put(key.name(), key)));
        return Collections.unmodifiableMap(keys);
    }
}
