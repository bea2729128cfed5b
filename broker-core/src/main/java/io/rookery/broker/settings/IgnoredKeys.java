package io.rookery.broker.settings;

import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The warnings for keys that a broker can start without. They never hold a value, which may be a secret. */
final class IgnoredKeys {
    /** Whole families of Kafka's settings that Rookery does not honour. */
    private static final List<String> KAFKA_PREFIXES = words("""
            alter.log.dirs.replication.quota. config.providers controller.quorum. controller.quota. delegation.token.
            group.coordinator. group.share. kafka.metrics. listener.name. metadata. metrics. password.encoder.
            remote. replication.quota. rlmm.config. rsm.config. unstable. zookeeper.metadata.migration.
            """);

    /** The rest of Kafka 3.9's broker settings. */
    private static final List<String> KAFKA_NAMES = words("""
            alter.config.policy.kraft.compatibility.enable auto.include.jmx.reporter
            broker.heartbeat.interval.ms broker.session.timeout.ms
            controller.listener.names
            delete.records.purgatory.purge.interval.requests early.start.listeners eligible.leader.replicas.enable
            fetch.purgatory.purge.interval.requests group.consumer.migration.policy initial.broker.registration.timeout.ms
            log.dir.failure.timeout.ms max.connection.creation.rate
            max.request.partition.size.limit metric.reporters num.io.threads
            num.network.threads num.replica.alter.log.dirs.threads offsets.commit.required.acks
            producer.purgatory.purge.interval.requests queued.max.request.bytes queued.max.requests
            replica.socket.receive.buffer.bytes request.timeout.ms server.max.startup.time.ms
            socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms telemetry.max.bytes
            unclean.leader.election.interval.ms
            """);

    private IgnoredKeys() {}

    static Optional<String> warning(String name) {
        if (ListenerKey.parse(name).isPresent()) {
            return Optional.empty();
        }
        String quoted = Quoting.quote(name);
        if (name.equals(LoginSettings.JAAS.name())) {
            return Optional.of("Ignoring " + quoted + ": as in Kafka, it counts only as listener.name.NAME.MECHANISM."
                    + name + ".");
        }
        if (Catalog.BROKER_KEYS.containsKey(name)) {
            return isActedOn(name)
                    ? Optional.empty()
                    : Optional.of("Ignoring " + quoted + ": Rookery does not act on it yet.");
        }
        return Optional.of("Ignoring " + quoted + ": " + whyUndeclared(name));
    }

    static String whyUndeclared(String name) {
        return KAFKA_NAMES.contains(name)
                        || KAFKA_PREFIXES.stream().anyMatch(name::startsWith)
                        || RefusedKeys.covers(name)
                ? "it is a setting of Kafka's that Rookery does not honour."
                : "a broker has no such setting. The nearest is %s.".formatted(nearest(name));
    }

    private static boolean isActedOn(String name) {
        return Catalog.ALL.stream()
                .filter(Setting::isActedOn)
                .flatMap(setting -> setting.brokerKeys().stream())
                .anyMatch(key -> key.name().equals(name));
    }

    private static String nearest(String name) {
        Setting<?> topicSetting = Catalog.TOPIC_SETTINGS.get(name);
        if (topicSetting != null && !topicSetting.synonyms().isEmpty()) {
            return topicSetting.synonyms().get(0).name();
        }
        return Spelling.nearest(
                name,
                Stream.concat(Catalog.BROKER_KEYS.keySet().stream(), KAFKA_NAMES.stream())
                        .toList());
    }

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }
}
