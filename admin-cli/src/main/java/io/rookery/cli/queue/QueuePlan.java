package io.rookery.cli.queue;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import io.rookery.cli.group.DescribedShareGroup;
import io.rookery.queues.settings.DeadLetterSettings;
import io.rookery.queues.settings.QueueDefaults;
import io.rookery.queues.settings.ShareSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicExistsException;

/** The steps that a queue still lacks. The cluster checks each of them before the first is taken. */
final class QueuePlan {
    /** The words are in the past tense. */
    private record Step(String words, Runnable action) {}

    private final QueueCalls calls;
    private final AdminConnection connection;
    private final List<Step> steps = new ArrayList<>();
    private String deadLetterTopic = "";

    private QueuePlan(QueueCalls calls) {
        this.calls = calls;
        connection = calls.connection();
    }

    /** Changes nothing. The group's settings are those that the user has named. */
    static QueuePlan check(QueueCalls calls, NewTopic jobs, Map<String, String> groupSettings) {
        var plan = new QueuePlan(calls);
        Map<String, String> own = new TreeMap<>(calls.ownSettings());
        own.remove(ShareSettings.DEAD_LETTER_TOPIC.name(), "");
        Optional<DescribedShareGroup> group = DescribedShareGroup.read(plan.connection, calls.name());
        if (group.isEmpty()) {
            plan.requireFreeName();
        }
        Optional<String> prefix = plan.deadLetterPrefix();
        Map<String, String> wanted = new TreeMap<>(QueueDefaults.ofGroup(prefix.orElse("dlq.") + calls.name()));
        if (group.isPresent() && own.containsKey(ShareSettings.DEAD_LETTER_TOPIC.name())) {
            // It is a queue already, and a default that it lacks was taken away on purpose.
            wanted.clear();
        }
        wanted.putAll(own);
        wanted.putAll(groupSettings);
        plan.deadLetterTopic = requireNonNull(wanted.get(ShareSettings.DEAD_LETTER_TOPIC.name()));
        wanted.entrySet().removeAll(own.entrySet());

        plan.addDeadLetterTopic(jobs, plan.addTopic(jobs), prefix);
        plan.addSettings(wanted);
        plan.addStart(jobs.name(), group);
        return plan;
    }

    String deadLetterTopic() {
        return deadLetterTopic;
    }

    /** Returns what was done. A failure says so too. */
    List<String> carryOut() {
        List<String> done = new ArrayList<>();
        for (Step step : steps) {
            try {
                step.action().run();
            } catch (CommandException e) {
                throw new CommandException(
                        "%s The queue is not complete%s. Run the command again to finish it."
                                .formatted(
                                        e.getMessage(),
                                        done.isEmpty() ? "" : ": this run has " + String.join(", ", done)),
                        e);
            }
            done.add(step.words());
        }
        return done;
    }

    private void requireFreeName() {
        if (connection
                .awaitUnless(
                        GroupIdNotFoundException.class,
                        connection
                                .admin()
                                .describeConsumerGroups(List.of(calls.name()))
                                .all(),
                        creating())
                .map(groups -> groups.get(calls.name()))
                .filter(group -> group.groupState() != GroupState.DEAD)
                .isPresent()) {
            throw refusal("a consumer group has that name. Choose another, and name the topic with --topic.");
        }
    }

    /** Empty for a user who may not read it. */
    private Optional<String> deadLetterPrefix() {
        ConfigResource broker = ConfigCalls.broker(connection.brokers().firstKey());
        return connection
                .awaitUnless(
                        ClusterAuthorizationException.class,
                        connection.admin().describeConfigs(List.of(broker)).all(),
                        creating())
                .map(settings -> settings.get(broker))
                .map(settings -> settings.get(ShareSettings.DEAD_LETTER_PREFIX.name()))
                .map(ConfigEntry::value);
    }

    /** Returns the topic's settings. */
    private Config addTopic(NewTopic jobs) {
        Optional<TopicDescription> existing =
                connection.describe(List.of(jobs.name())).findFirst();
        if (existing.isEmpty()) {
            return addCreation(jobs);
        }
        int partitions = existing.get().partitions().size();
        int replicas = existing.get().partitions().get(0).replicas().size();
        if ((jobs.numPartitions() > 0 && jobs.numPartitions() != partitions)
                || (jobs.replicationFactor() > 0 && jobs.replicationFactor() != replicas)) {
            throw refusal(
                    "topic '%s' exists, with %s and %s. Leave out --partitions and --replication-factor to use it as it is."
                            .formatted(
                                    jobs.name(),
                                    Words.count(partitions, "partition"),
                                    Words.count(replicas, "replica")));
        }
        return new ConfigCalls(connection).read(ConfigCalls.topic(jobs.name()));
    }

    private void addDeadLetterTopic(NewTopic jobs, Config jobSettings, Optional<String> prefix) {
        if (deadLetterTopic.equals(jobs.name())) {
            throw refusal("its dead letters would be its own jobs. Name another topic with --dead-letter-topic.");
        }
        if (!deadLetterTopic.startsWith(prefix.orElse(""))) {
            throw refusal("the name of a dead-letter topic must start with '%s'.".formatted(prefix.orElseThrow()));
        }
        String enable = DeadLetterSettings.TAKES_DEAD_LETTERS.name();
        if (connection.describe(List.of(deadLetterTopic)).findAny().isEmpty()) {
            int maxBytes = Integer.parseInt(QueueCalls.valueOf(jobSettings, TopicConfig.MAX_MESSAGE_BYTES_CONFIG)
                    .orElseThrow());
            addCreation(new NewTopic(
                            deadLetterTopic,
                            Optional.of(1),
                            Optional.of(jobs.replicationFactor()).filter(factor -> factor > 0))
                    .configs(QueueDefaults.ofDeadLetterTopic(maxBytes)));
        } else if (!QueueCalls.valueOf(new ConfigCalls(connection).read(ConfigCalls.topic(deadLetterTopic)), enable)
                .map(Boolean::parseBoolean)
                .orElse(false)) {
            throw refusal(
                    "topic '%s' exists, and takes no dead letters. Set its %s to true, or name another with --dead-letter-topic."
                            .formatted(deadLetterTopic, enable));
        }
    }

    private Config addCreation(NewTopic topic) {
        String action = "create topic '" + topic.name() + "'";
        Config settings = connection.await(
                connection
                        .admin()
                        .createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true))
                        .config(topic.name()),
                action);
        steps.add(new Step(
                "created topic " + topic.name(),
                () -> connection.awaitUnless(
                        TopicExistsException.class,
                        connection.admin().createTopics(List.of(topic)).all(),
                        action)));
        return settings;
    }

    private void addSettings(Map<String, String> changed) {
        if (changed.isEmpty()) {
            return;
        }
        Map<ConfigResource, Collection<AlterConfigOp>> change = Map.of(
                calls.resource(),
                changed.entrySet().stream()
                        .map(entry -> ConfigCalls.set(entry.getKey(), entry.getValue()))
                        .toList());
        connection.await(
                connection
                        .admin()
                        .incrementalAlterConfigs(change, new AlterConfigsOptions().validateOnly(true))
                        .all(),
                creating());
        steps.add(new Step("stored the group's settings", () -> new ConfigCalls(connection).change(change)));
    }

    /** Workers that are running start their partitions themselves, and so does the first one in a partition added later. */
    private void addStart(String topic, Optional<DescribedShareGroup> group) {
        if (group.filter(found -> found.members() > 0).isPresent()) {
            return;
        }
        Set<TopicPartition> started =
                group.map(found -> found.offsets(connection).keySet()).orElse(Set.of());
        if (started.stream().anyMatch(partition -> partition.topic().equals(topic))
                && connection.partitions(topic, List.of()).stream()
                        .map(DescribedPartition::id)
                        .allMatch(started::contains)) {
            return;
        }
        steps.add(new Step(
                "started group " + calls.name() + " at the oldest record",
                () -> QueueCalls.patiently(() -> {
                    Map<TopicPartition, OffsetSpec> unstarted = connection.partitions(topic, List.of()).stream()
                            .map(DescribedPartition::id)
                            .filter(partition -> !started.contains(partition))
                            .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.earliest()));
                    Map<TopicPartition, Long> offsets = new HashMap<>();
                    connection
                            .await(
                                    connection.admin().listOffsets(unstarted).all(),
                                    "find the start of topic '" + topic + "'")
                            .forEach((partition, start) -> offsets.put(partition, start.offset()));
                    calls.start(offsets);
                    return offsets;
                })));
    }

    private String creating() {
        return "create queue '" + calls.name() + "'";
    }

    private CommandException refusal(String reason) {
        return new CommandException("Cannot " + creating() + ": " + reason + " Nothing has changed.");
    }
}
