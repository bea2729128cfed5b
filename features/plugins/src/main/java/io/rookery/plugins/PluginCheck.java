package io.rookery.plugins;

import io.rookery.plugins.host.PluginClasses;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginSettings;
import java.util.List;
import java.util.Optional;

/** Loads the classes that settings name, and runs none of them: a plug-in that is set up may call servers or write. */
public final class PluginCheck {
    /**
     * What came of loading a class.
     *
     * @param refusal why it cannot be used, with the cure
     * @param caveats what may keep it from working although it loads
     */
    public record Outcome(NamedPlugin plugin, Optional<String> refusal, List<String> caveats) {
        public boolean stopsStart() {
            return refusal.isPresent() && isNeeded(plugin);
        }
    }

    private PluginCheck() {}

    public static List<Outcome> of(BrokerSettings settings) {
        List<NamedPlugin> plugins = NamedPlugin.allIn(settings);
        if (plugins.isEmpty()) {
            return List.of();
        }
        try (var classes = PluginClasses.in(settings.get(PluginSettings.DIRECTORY))) {
            return plugins.stream().map(plugin -> check(classes, plugin)).toList();
        }
    }

    /** Throws a {@link StartupException} for the first class that a broker needs and cannot load. */
    public static void require(BrokerSettings settings) {
        of(settings).stream().filter(Outcome::stopsStart).findFirst().ifPresent(outcome -> {
            throw new StartupException(outcome.refusal().orElseThrow());
        });
    }

    static List<NamedPlugin> needed(BrokerSettings settings) {
        return NamedPlugin.allIn(settings).stream()
                .filter(PluginCheck::isNeeded)
                .toList();
    }

    private static boolean isNeeded(NamedPlugin plugin) {
        return plugin.kind() != NamedPlugin.Kind.METRICS_REPORTER;
    }

    private static Outcome check(PluginClasses classes, NamedPlugin plugin) {
        try {
            classes.load(plugin);
            return new Outcome(plugin, Optional.empty(), classes.caveats(plugin));
        } catch (StartupException refusal) {
            return new Outcome(plugin, Optional.ofNullable(refusal.getMessage()), List.of());
        }
    }
}
