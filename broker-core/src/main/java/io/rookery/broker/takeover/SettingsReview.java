package io.rookery.broker.takeover;

import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.CheckedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * All that a start would say of a server.properties, where a start stops at the first objection.
 *
 * @param settings enough of it to find the directories and ZooKeeper; empty if even that is wrong
 */
public record SettingsReview(List<TakeoverFinding> findings, Optional<BrokerSettings> settings) {
    private static final String FILE = "server.properties";
    private static final Pattern LOCATING =
            Pattern.compile("(broker|node)\\.id|reserved\\..*|log\\.dirs?|zookeeper\\..*|config\\.providers.*");

    public static SettingsReview of(Map<String, String> given) {
        List<TakeoverFinding> findings = new ArrayList<>();
        CheckedFile file = CheckedFile.of(given);
        Map<String, String> sound = file.soundAsWritten();
        file.refusals().forEach((name, refusal) -> findings.add(TakeoverFinding.blocks(name, refusal)));
        boolean blocked = !findings.isEmpty();
        List<TakeoverFinding> ignored = sound.keySet().stream()
                .filter(name -> !file.isForPlugins(name))
                .flatMap(name -> BrokerSettings.whyIgnored(name)
                        .map(why -> TakeoverFinding.ignored(name, why + " Leave it if you may go back to Kafka."))
                        .stream())
                .toList();
        findings.addAll(ignored);
        sound.keySet().stream()
                .filter(file::isForPlugins)
                .forEach(name -> findings.add(
                        TakeoverFinding.works(name, "Rookery does not know it, and passes it to the plug-ins.")));
        file.unused().forEach((name, why) -> findings.add(TakeoverFinding.ignored(name, why)));
        try {
            BrokerSettings settings = BrokerSettings.of(sound);
            findings.addAll(PluginReview.of(settings));
            settings.differencesFromKafka().forEach((name, difference) -> {
                if (!given.containsKey(name)) {
                    findings.add(TakeoverFinding.differs(name, "The file does not set it. " + difference));
                }
            });
            findings.add(TakeoverFinding.works(
                    FILE,
                    "Rookery honours %d of its %d settings.".formatted(sound.size() - ignored.size(), given.size())));
            return new SettingsReview(findings, Optional.of(settings));
        } catch (StartupException refusal) {
            // With settings left out, this may only be an echo of what has been found.
            if (!blocked) {
                findings.add(TakeoverFinding.blocks(FILE, refusal));
            }
            return new SettingsReview(findings, locating(sound));
        }
    }

    private static Optional<BrokerSettings> locating(Map<String, String> sound) {
        sound.keySet().removeIf(LOCATING.asMatchPredicate().negate());
        try {
            return Optional.of(BrokerSettings.of(sound));
        } catch (StartupException reportedAlready) {
            return Optional.empty();
        }
    }
}
