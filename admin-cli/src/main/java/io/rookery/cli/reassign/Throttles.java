package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Sets Kafka's replication throttles for reassignments, and takes away those, and only those, that this command has
 * set.
 */
final class Throttles {
    private static final String LEADERS = "leader.replication.throttled.replicas";
    private static final String FOLLOWERS = "follower.replication.throttled.replicas";
    private static final List<String> RATES =
            List.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");
    private static final int MOST_CHECKS = 100;
    private static final Duration CHECK_PAUSE = Duration.ofMillis(50);

    private final AdminConnection connection;
    private final ConfigCalls settings;
    private final Console console;

    Throttles(AdminConnection connection, Console console) {
        this.connection = connection;
        this.settings = new ConfigCalls(connection);
        this.console = console;
    }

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
            changes.put(
                    topic,
                    List.of(
                            write(LEADERS, list(config, LEADERS).with(ofTopic, PlannedReassignment::from)),
                            write(FOLLOWERS, list(config, FOLLOWERS).with(ofTopic, PlannedReassignment::added))));
        });
        Set<Integer> involved = new HashSet<>();
        copies.forEach(reassignment -> {
            involved.addAll(reassignment.from());
            involved.addAll(reassignment.to());
        });
        brokerSettings(involved::contains)
                .forEach((broker, config) -> add(changes, broker, rateChanges(broker, config, rate)));
        apply(changes);
    }

    /** Keeps what the reassignments that still run need. */
    void release() {
        Map<TopicPartition, PartitionReassignment> running = new ReassignmentCalls(connection).list();
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        settings.readAvailable(connection.topicNames(true).stream()
                        .map(ConfigCalls::topic)
                        .toList())
                .forEach((topic, config) -> {
                    for (String key : List.of(LEADERS, FOLLOWERS)) {
                        ThrottleList all = list(config, key);
                        ThrottleList kept = all.withoutOurs(
                                partition -> running.containsKey(new TopicPartition(topic.name(), partition)));
                        add(changes, topic, kept.equals(all) ? List.of() : List.of(write(key, kept)));
                    }
                });
        Set<Integer> busy = running.values().stream()
                .flatMap(reassignment -> reassignment.replicas().stream())
                .collect(Collectors.toSet());
        brokerSettings(id -> !busy.contains(id))
                .forEach((broker, config) -> add(
                        changes,
                        broker,
                        RATES.stream()
                                .filter(key -> ownValue(config, key)
                                        .filter(ThrottleList::isMarked)
                                        .isPresent())
                                .map(ConfigCalls::unset)
                                .toList()));
        apply(changes);
    }

    private List<AlterConfigOp> rateChanges(ConfigResource broker, Config config, ByteSize rate) {
        List<AlterConfigOp> operations = new ArrayList<>();
        for (String key : RATES) {
            // There is nowhere to remember an operator's rate, so it could not be put back.
            ownValue(config, key)
                    .filter(value -> !ThrottleList.isMarked(value))
                    .ifPresentOrElse(
                            value -> console.note(
                                    "Broker %s keeps its own %s of %s. For --throttle to count there: rookery config unset --broker %1$s %2$s"
                                            .formatted(broker.name(), key, value)),
                            () -> operations.add(ConfigCalls.set(key, ThrottleList.MARK + rate.bytes())));
        }
        return operations;
    }

    private Map<ConfigResource, Config> brokerSettings(Predicate<Integer> wanted) {
        return settings.readAvailable(connection.brokers().keySet().stream()
                .filter(wanted)
                .map(ConfigCalls::broker)
                .toList());
    }

    /**
     * Brokers learn of a change a moment later. A reassignment must not start, nor be tidied up after, before they
     * have.
     */
    private void apply(Map<ConfigResource, Collection<AlterConfigOp>> changes) {
        changes.values().stream()
                .flatMap(Collection::stream)
                .map(AlterConfigOp::configEntry)
                .forEach(Throttles::requireFit);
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

    private static void add(
            Map<ConfigResource, Collection<AlterConfigOp>> changes,
            ConfigResource owner,
            List<AlterConfigOp> operations) {
        operations.forEach(operation ->
                changes.computeIfAbsent(owner, key -> new ArrayList<>()).add(operation));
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
