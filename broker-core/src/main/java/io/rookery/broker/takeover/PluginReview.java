package io.rookery.broker.takeover;

import io.rookery.plugins.PluginCheck;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.PluginSettings;
import java.util.List;

/** Whether the plug-ins that settings name can be loaded. */
final class PluginReview {
    private PluginReview() {}

    static List<TakeoverFinding> of(BrokerSettings settings) {
        try {
            return PluginCheck.of(settings).stream()
                    .map(PluginReview::findingOf)
                    .toList();
        } catch (StartupException unreadable) {
            return List.of(TakeoverFinding.blocks(PluginSettings.DIRECTORY.name(), unreadable));
        }
    }

    /** Those that only the stored settings name. */
    static List<TakeoverFinding> ofStored(BrokerSettings inForce) {
        List<TakeoverFinding> ofFile = of(inForce.withoutStored());
        return of(inForce).stream().filter(finding -> !ofFile.contains(finding)).toList();
    }

    private static TakeoverFinding findingOf(PluginCheck.Outcome outcome) {
        String key = outcome.plugin().key();
        if (outcome.refusal().isPresent()) {
            return outcome.stopsStart()
                    ? TakeoverFinding.blocks(key, outcome.refusal().get())
                    : TakeoverFinding.ignored(key, outcome.refusal().get() + " Until then the broker runs without it.");
        }
        String loads = outcome.plugin().className() + " loads. It is set up only when the broker starts.";
        return outcome.caveats().isEmpty()
                ? TakeoverFinding.works(key, loads)
                : TakeoverFinding.differs(key, loads + " " + String.join(" ", outcome.caveats()));
    }
}
