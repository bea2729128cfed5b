package io.rookery.settings;

import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The warnings for keys that a broker can start without. They never hold a value, which may be a secret. */
final class IgnoredKeys {
    /** Whole families of Kafka's settings that Rookery does not honour. */
    private static final List<String> KAFKA_PREFIXES = words("""
            alter.log.dirs.replication.quota. controller.quorum.
            group.coordinator. group.share. kafka.metrics. metadata. metrics. password.encoder.
            remote. replication.quota. rlmm.config. rsm.config. share. unstable. zookeeper.metadata.migration.
            """);

    /** Those that Kafka 3.9 has, but does not describe. */
    private static final List<String> INTERNAL_NAMES =
            words("group.consumer.migration.policy server.max.startup.time.ms unclean.leader.election.interval.ms");

    private IgnoredKeys() {}

    static Optional<String> warning(String name) {
        if (ConfigProviders.owns(name)
                || ListenerKey.parse(name)
                        .filter(key -> key.setting().isActedOn())
                        .isPresent()) {
            return Optional.empty();
        }
        String quoted = Quoting.quote(name);
        if (SettingCatalog.BROKER_KEYS.containsKey(name)
                && LoginSettings.needsMechanism(SettingCatalog.ownerOf(name))) {
            return Optional.of("Ignoring " + quoted + ": as in Kafka, it counts only as listener.name.NAME.MECHANISM."
                    + name + ".");
        }
        if (SettingCatalog.brokerKey(name).isPresent()) {
            return isActedOn(name)
                    ? Optional.empty()
                    : Optional.of("Ignoring " + quoted + ": it has no effect on Rookery.");
        }
        return Optional.of("Ignoring " + quoted + ": " + whyUndeclared(name));
    }

    static String whyUndeclared(String name) {
        if (ConfigProviders.owns(name)) {
            return "only a broker's server.properties declares config providers.";
        }
        return isKafkas(name)
                        || name.startsWith("metrics.")
                        || name.startsWith("listener.name.")
                        || RefusedKeys.covers(name)
                ? "it is a setting of Kafka's that Rookery does not honour."
                : "a broker has no such setting. The nearest is %s.".formatted(nearest(name));
    }

    static boolean isKafkas(String name) {
        return KafkaOnlyKeys.BY_NAME.containsKey(name)
                || INTERNAL_NAMES.contains(name)
                || (KAFKA_PREFIXES.stream().anyMatch(name::startsWith) && !name.startsWith("metrics.context."));
    }

    private static boolean isActedOn(String name) {
        return SettingCatalog.ALL.stream()
                .filter(Setting::isActedOn)
                .flatMap(setting -> setting.brokerKeys().stream())
                .anyMatch(key -> key.name().equals(name));
    }

    private static String nearest(String name) {
        Setting<?> topicSetting = SettingCatalog.TOPIC_SETTINGS.get(name);
        if (topicSetting != null && !topicSetting.synonyms().isEmpty()) {
            return topicSetting.synonyms().get(0).name();
        }
        return Spelling.nearest(
                name,
                Stream.concat(SettingCatalog.BROKER_KEYS.keySet().stream(), KafkaOnlyKeys.BY_NAME.keySet().stream())
                        .toList());
    }

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }
}
