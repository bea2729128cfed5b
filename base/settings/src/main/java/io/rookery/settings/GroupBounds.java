package io.rookery.settings;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The limits on a group's number.
 *
 * @param greater another setting of the group, which this one must stay below
 */
record GroupBounds(
        Setting<Integer> least,
        Setting<Integer> most,
        @Nullable Setting<Integer> greater) {
    /** A message for each of a broker's defaults for groups that is outside its own bounds. */
    static Stream<String> ofDefaults(ResolvedSettings values) {
        return SettingCatalog.GROUP_SETTINGS.values().stream()
                .flatMap(setting -> setting
                        .bounds()
                        .flatMap(bounds -> bounds.objection(
                                setting.brokerKeys().get(0).name(), (Integer) values.get(setting), values))
                        .stream());
    }

    Optional<String> objection(String name, int value, ResolvedSettings broker) {
        if (value < broker.get(least)) {
            return Optional.of("%s is %d, but it must be at least %s, which is %d."
                    .formatted(name, value, least.name(), broker.get(least)));
        }
        if (value > broker.get(most)) {
            return Optional.of("%s is %d, but it must be at most %s, which is %d."
                    .formatted(name, value, most.name(), broker.get(most)));
        }
        return Optional.empty();
    }

    Optional<String> orderObjection(Setting<?> setting, ResolvedSettings group) {
        int value = (Integer) group.get(setting);
        return greater == null || value < group.get(greater)
                ? Optional.empty()
                : Optional.of("%s is %d, but it must be less than %s, which is %d."
                        .formatted(setting.name(), value, greater.name(), group.get(greater)));
    }

    int nearestTo(int value, ResolvedSettings broker) {
        return Math.max(broker.get(least), Math.min(value, broker.get(most)));
    }
}
