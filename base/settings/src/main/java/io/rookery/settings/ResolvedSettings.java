package io.rookery.settings;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.MinimumIsr;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The value in force for every setting. Each is parsed once, so that reading one is a look-up. */
final class ResolvedSettings {
    private final Map<Setting<?>, ResolvedValue<?>> broker;
    private final Map<Setting<?>, ResolvedValue<?>> overrides;

    private ResolvedSettings(Map<Setting<?>, ResolvedValue<?>> broker, Map<Setting<?>, ResolvedValue<?>> overrides) {
        this.broker = broker;
        this.overrides = overrides;
    }

    static ResolvedSettings ofBroker(List<SettingLayer> layers) {
        Map<Setting<?>, ResolvedValue<?>> values = new HashMap<>();
        SettingCatalog.ALL.forEach(setting -> values.put(setting, setting.resolve(layers)));
        return new ResolvedSettings(values, Map.of());
    }

    ResolvedSettings withTopicOverrides(Map<Setting<?>, String> checked) {
        Map<Setting<?>, ResolvedValue<?>> values = new HashMap<>();
        checked.forEach(
                (setting, text) -> values.put(setting, ResolvedValue.of(setting.key(), text, SettingSource.TOPIC)));
        return new ResolvedSettings(broker, Map.copyOf(values));
    }

    ResolvedSettings withGroupOverrides(Map<Setting<?>, String> checked) {
        Map<Setting<?>, ResolvedValue<?>> values = new HashMap<>();
        checked.forEach(
                (setting, text) -> values.put(setting, ResolvedValue.of(setting.key(), text, SettingSource.GROUP)));
        return new ResolvedSettings(broker, Map.copyOf(values));
    }

    @SuppressWarnings("unchecked") // A setting is only ever stored with what its own type has read.
    <T> ResolvedValue<T> resolved(Setting<T> setting) {
        return (ResolvedValue<T>) requireNonNull(
                overrides.getOrDefault(setting, broker.get(setting)),
                "A FeatureSettings class is missing from META-INF/services");
    }

    <T> T get(Setting<T> setting) {
        return resolved(setting).value();
    }

    boolean isGiven(Setting<?> setting) {
        return resolved(setting).source() != SettingSource.DEFAULT;
    }

    <T> Optional<T> ifGiven(Setting<T> setting) {
        return isGiven(setting) ? Optional.of(get(setting)) : Optional.empty();
    }

    MinimumIsr minimumIsr() {
        return ifGiven(ReplicationSettings.MIN_IN_SYNC_REPLICAS)
                .map(MinimumIsr::of)
                .orElse(MinimumIsr.DEFAULT);
    }

    /** Why the two are in the wrong order, if they are. */
    Optional<String> requireAtMost(Setting<? extends Number> lesser, Setting<? extends Number> greater) {
        long low = get(lesser).longValue();
        long high = get(greater).longValue();
        return low <= high
                ? Optional.empty()
                : Optional.of("%s is %d, but it must be at most %s, which is %d."
                        .formatted(lesser.name(), low, greater.name(), high));
    }
}
