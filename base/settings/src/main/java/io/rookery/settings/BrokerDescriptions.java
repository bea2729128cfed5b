package io.rookery.settings;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes broker keys to clients, in the order of their names. */
public final class BrokerDescriptions {
    private static final String NO_EFFECT = "It has no effect on Rookery.";

    private BrokerDescriptions() {}

    /** Every key of Rookery or of Kafka, and any other that is stored for this broker or its cluster. */
    public static List<SettingDescription> ofBroker(BrokerSettings settings) {
        List<SettingLayer> layers = settings.shownLayers();
        Map<String, SettingDescription> byName = new TreeMap<>();
        for (SettingKey<?> key : SettingCatalog.BROKER_KEYS.values()) {
            SettingDescription description = describe(key, synonyms(key, layers));
            if (description.inForce().source() != SettingSource.DEFAULT
                    || SettingCatalog.ownerOf(key.name()).isListedUnset()) {
                byName.put(key.name(), description);
            }
        }
        KafkaOnlyKeys.BY_NAME.forEach((name, key) -> byName.put(name, describeKafkaOnly(key, layers)));
        addListenerKeys(layers, byName);
        addPassedOver(layers, settings.stored().cluster(), SettingSource.DYNAMIC_CLUSTER, byName);
        addPassedOver(layers, settings.stored().own(), SettingSource.DYNAMIC_BROKER, byName);
        return List.copyOf(byName.values());
    }

    /** Only what is stored for the cluster as a whole. */
    public static List<SettingDescription> ofCluster(BrokerSettings settings) {
        List<SettingLayer> layers = settings.shownLayers();
        Map<String, SettingDescription> byName = new TreeMap<>();
        for (SettingKey<?> key : SettingCatalog.BROKER_KEYS.values()) {
            List<SettingValue> stored = synonyms(key, layers).stream()
                    .filter(value -> value.source() == SettingSource.DYNAMIC_CLUSTER)
                    .toList();
            if (!stored.isEmpty()) {
                byName.put(key.name(), describe(key, stored));
            }
        }
        addListenerKeys(
                layers.stream()
                        .filter(layer -> layer.source() == SettingSource.DYNAMIC_CLUSTER)
                        .toList(),
                byName);
        addPassedOver(layers, settings.stored().cluster(), SettingSource.DYNAMIC_CLUSTER, byName);
        return List.copyOf(byName.values());
    }

    /** A key's own strongest value, and all that this one hides. None if the key itself has no value. */
    private static List<SettingValue> synonyms(SettingKey<?> key, List<SettingLayer> layers) {
        Setting<?> owner = SettingCatalog.ownerOf(key.name());
        return owner.brokerValues(layers).stream()
                .filter(value -> owner.isPerTopic() || value.name().equals(key.name()))
                .dropWhile(value -> !value.name().equals(key.name()))
                .toList();
    }

    private static SettingDescription describeKafkaOnly(SettingKey<?> key, List<SettingLayer> layers) {
        Stream<SettingValue> byDefault = Stream.ofNullable(key.defaultText())
                .map(text -> new SettingValue(key.name(), text, SettingSource.DEFAULT));
        return describe(
                key,
                Stream.concat(valuesOf(key.name(), layers).stream(), byDefault).toList(),
                true,
                NO_EFFECT);
    }

    private static SettingDescription describe(SettingKey<?> key, List<SettingValue> values) {
        Setting<?> owner = SettingCatalog.ownerOf(key.name());
        return describe(
                key,
                values,
                !SettingCatalog.isChangeable(key.name()),
                owner.documentation() + (owner.isActedOn() ? "" : " " + NO_EFFECT));
    }

    private static SettingDescription describe(
            SettingKey<?> key, List<SettingValue> values, boolean readOnly, String documentation) {
        boolean secret = key.type().dataType() == DataType.PASSWORD;
        List<SettingValue> synonyms = values.stream()
                .map(value -> secret ? new SettingValue(value.name(), null, value.source()) : value)
                .toList();
        return new SettingDescription(
                synonyms.isEmpty() ? new SettingValue(key.name(), null, SettingSource.DEFAULT) : synonyms.get(0),
                synonyms,
                key.type().dataType(),
                readOnly,
                secret,
                documentation);
    }

    private static void addListenerKeys(List<SettingLayer> layers, Map<String, SettingDescription> byName) {
        layers.stream()
                .flatMap(layer -> layer.texts().keySet().stream())
                .flatMap(name -> ListenerKey.parse(name).stream())
                .forEach(key -> byName.put(key.name(), describe(key.key(), valuesOf(key.name(), layers))));
    }

    private static List<SettingValue> valuesOf(String name, List<SettingLayer> layers) {
        return layers.stream()
                .filter(layer -> layer.texts().containsKey(name))
                .map(layer -> new SettingValue(name, layer.texts().get(name), layer.source()))
                .toList();
    }

    private static void addPassedOver(
            List<SettingLayer> layers,
            Map<String, String> stored,
            SettingSource source,
            Map<String, SettingDescription> byName) {
        stored.entrySet().stream()
                // A password that cannot be opened is in no layer.
                .filter(entry -> (!StoredSettings.isUsable(entry)
                                && !ConfigProviders.REFERENCE
                                        .matcher(entry.getValue())
                                        .find())
                        || valuesOf(entry.getKey(), layers).stream().noneMatch(value -> value.source() == source))
                .forEach(entry -> byName.put(entry.getKey(), SettingDescription.passedOver(entry.getKey(), source)));
    }
}
