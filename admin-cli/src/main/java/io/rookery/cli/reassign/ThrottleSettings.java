package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PlannedReassignment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Throttles reassignments with Kafka's four settings, in a cluster whose controller cannot own a throttle. Nothing in the
 * cluster tells who has set them, so only the run that has added one takes it away.
 */
final class ThrottleSettings {
    private static final String LEADERS = "leader.replication.throttled.replicas";
    private static final String FOLLOWERS = "follower.replication.throttled.replicas";
    private static final List<String> RATES =
            List.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");
    private static final int MOST_CHECKS = 100;
    private static final Duration CHECK_PAUSE = Duration.ofMillis(50);

    private final AdminConnection connection;
    private final ConfigCalls settings;
    private final Console console;
    /** For each topic and broker: the entries, or the rate, that this run has added to each key. */
    private final Map<ConfigResource, Map<String, String>> added = new HashMap<>();

    ThrottleSettings(AdminConnection connection, Console console) {
        this.connection = connection;
        this.settings = new ConfigCalls(connection);
        this.console = console;
    }

    /** Call {@link #release} before the next. */
    void set(List<PlannedReassignment> reassignments, ByteSize rate) {
        List<PlannedReassignment> copies = reassignments.stream()
                .filter(reassignment -> !reassignment.added().isEmpty())
                .toList();
        Map<ConfigResource, List<PlannedReassignment>> byTopic = copies.stream()
                .collect(Collectors.groupingBy(reassignment ->
                        ConfigCalls.topic(reassignment.partition().topic())));
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        settings.readAvailable(byTopic.keySet()).forEach((topic, config) -> {
            List<PlannedReassignment> ofTopic = byTopic.getOrDefault(topic, List.of());
            for (String key : List.of(LEADERS, FOLLOWERS)) {
                ThrottleList before = list(config, key);
                ThrottleList after = before.with(
                        ofTopic, key.equals(LEADERS) ? PlannedReassignment::from : PlannedReassignment::added);
                remember(topic, key, after.without(before).value());
                add(changes, topic, write(key, after));
            }
        });
        Set<Integer> involved = new HashSet<>();
        copies.forEach(reassignment -> {
            involved.addAll(reassignment.from());
            involved.addAll(reassignment.to());
        });
        involved.retainAll(connection.brokers().keySet());
        settings.readAvailable(involved.stream().map(ConfigCalls::broker).toList())
                .forEach((broker, config) -> RATES.forEach(key -> ownValue(config, key)
                        .ifPresentOrElse(
                                value -> console.note(
                                        "Broker %s keeps its own %s of %s. For --throttle to count there: rookery config unset --broker %1$s %2$s"
                                                .formatted(broker.name(), key, value)),
                                () -> {
                                    remember(broker, key, String.valueOf(rate.bytes()));
                                    add(changes, broker, ConfigCalls.set(key, String.valueOf(rate.bytes())));
                                })));
        apply(changes);
    }

    /** Takes away what {@link #set} has added, unless somebody has changed it since. */
    void release() {
        if (added.isEmpty()) {
            return;
        }
        Set<ConfigResource> running =
                connection.brokers().keySet().stream().map(ConfigCalls::broker).collect(Collectors.toSet());
        Map<ConfigResource, Config> found = settings.readAvailable(added.keySet().stream()
                .filter(owner -> isTopic(owner) || running.contains(owner))
                .toList());
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        added.forEach((owner, values) -> values.forEach((key, value) -> {
            Config config = found.get(owner);
            if (config == null) {
                if (!isTopic(owner)) {
                    console.note(
                            "Broker %s is down, and keeps its %s. When it is back: rookery config unset --broker %1$s %2$s"
                                    .formatted(owner.name(), key));
                }
            } else if (isTopic(owner)) {
                add(changes, owner, write(key, list(config, key).without(ThrottleList.parse(value))));
            } else if (ownValue(config, key).equals(Optional.of(value))) {
                add(changes, owner, ConfigCalls.unset(key));
            }
        }));
        added.clear();
        apply(changes);
    }

    private void remember(ConfigResource owner, String key, String value) {
        added.computeIfAbsent(owner, any -> new TreeMap<>()).put(key, value);
    }

    /** Brokers learn of a change a moment later. A reassignment must not start, nor be tidied up after, before they have. */
    private void apply(Map<ConfigResource, Collection<AlterConfigOp>> changes) {
        changes.values().stream()
                .flatMap(Collection::stream)
                .map(AlterConfigOp::configEntry)
                .forEach(ThrottleSettings::requireFit);
        settings.change(changes);
        for (int check = 0; check < MOST_CHECKS && !areVisible(changes); check++) {
            LockSupport.parkNanos(CHECK_PAUSE.toNanos());
        }
    }

    private boolean areVisible(Map<ConfigResource, Collection<AlterConfigOp>> changes) {
        return settings.readAvailable(changes.keySet()).entrySet().stream()
                .allMatch(owner -> changes.getOrDefault(owner.getKey(), List.of()).stream()
                        .map(AlterConfigOp::configEntry)
                        .allMatch(wanted -> ownValue(owner.getValue(), wanted.name())
                                .orElse("")
                                .equals(wanted.value())));
    }

    private static void requireFit(ConfigEntry entry) {
        if (entry.value().length() > Short.MAX_VALUE) {
            throw new CommandException(
                    "Cannot throttle so many partitions of one topic at once: %s would be too long. With --wait, 'rookery reassign start' reassigns them in rounds."
                            .formatted(entry.name()));
        }
    }

    private static boolean isTopic(ConfigResource owner) {
        return owner.type() == ConfigResource.Type.TOPIC;
    }

    private static void add(
            Map<ConfigResource, Collection<AlterConfigOp>> changes, ConfigResource owner, AlterConfigOp operation) {
        changes.computeIfAbsent(owner, key -> new ArrayList<>()).add(operation);
    }

    private static AlterConfigOp write(String key, ThrottleList list) {
        return list.entries().isEmpty() ? ConfigCalls.unset(key) : ConfigCalls.set(key, list.value());
    }

    private static ThrottleList list(Config config, String key) {
        return ThrottleList.parse(ownValue(config, key).orElse(""));
    }

    private static Optional<String> ownValue(Config config, String key) {
        return Optional.ofNullable(config.get(key))
                .filter(entry -> entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG
                        || entry.source() == ConfigSource.DYNAMIC_BROKER_CONFIG)
                .map(ConfigEntry::value);
    }
}
