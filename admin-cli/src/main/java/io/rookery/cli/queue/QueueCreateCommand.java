package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.DurationConverter;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.OptionBounds;
import io.rookery.queues.settings.QueueSettings;
import io.rookery.queues.settings.ShareSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "create",
        header = "Create a queue: a topic, a share group and a dead-letter topic.",
        description =
                "The queue starts at the topic's oldest record. What exists already is kept, so the command is safe to repeat; it then only applies the options for the group.",
        footer = {
            "%nExample:",
            "  rookery queue create emails --attempts 3 --backoff 10s,10m",
            "  rookery queue create eu-orders --topic orders --filter \"region = 'eu'\""
        })
final class QueueCreateCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The queue, which is its workers' group.id.")
    String name;

    @Option(names = "--topic", paramLabel = "NAME", description = "The topic of its jobs. Default: the queue's name")
    Optional<String> topic = Optional.empty();

    @Option(names = "--dead-letter-topic", paramLabel = "NAME", description = "Default: dlq. and the queue's name")
    Optional<String> deadLetterTopic = Optional.empty();

    @Option(names = "--partitions", paramLabel = "N", description = "Default: the cluster's num.partitions")
    Optional<Integer> partitions = Optional.empty();

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "Default: the cluster's default.replication.factor, or else up to 3")
    Optional<Integer> replicationFactor = Optional.empty();

    @Option(
            names = "--attempts",
            paramLabel = "N",
            description = "How often a job is handed out before it is a dead letter. Default: 5")
    Optional<Integer> attempts = Optional.empty();

    @Option(
            names = "--backoff",
            paramLabel = "TIME",
            split = ",",
            converter = DurationConverter.class,
            description = "The wait before each further attempt, as in 1s,10s,10m. The last one repeats. Default: none")
    List<Duration> backOff = new ArrayList<>();

    @Option(
            names = "--lock",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "How long a worker may hold a job. Default: 30s")
    Optional<Duration> lock = Optional.empty();

    @Option(
            names = "--filter",
            paramLabel = "FILTER",
            description = "Hand out only the records whose headers match, and skip the others.")
    Optional<String> filter = Optional.empty();

    @Override
    public void run() {
        partitions.ifPresent(count -> OptionBounds.require(command, "--partitions", count, 1, Integer.MAX_VALUE));
        replicationFactor.ifPresent(
                count -> OptionBounds.require(command, "--replication-factor", count, 1, Short.MAX_VALUE));
        if (name.isBlank()) {
            throw console.wrongUse("NAME is empty, but it must name a queue");
        }
        Map<String, String> settings = new TreeMap<>();
        deadLetterTopic.ifPresent(given -> settings.put(ShareSettings.DEAD_LETTER_TOPIC.name(), given));
        attempts.ifPresent(given -> settings.put(ShareSettings.DELIVERY_COUNT_LIMIT.name(), given.toString()));
        lock.ifPresent(
                given -> settings.put(ShareSettings.RECORD_LOCK_DURATION_MS.name(), String.valueOf(given.toMillis())));
        filter.ifPresent(given -> settings.put(QueueSettings.FILTER.name(), given));
        if (!backOff.isEmpty()) {
            settings.put(
                    QueueSettings.RETRY_BACKOFF_MS.name(),
                    backOff.stream()
                            .map(wait -> String.valueOf(wait.toMillis()))
                            .collect(Collectors.joining(",")));
        }
        var jobs = new NewTopic(topic.orElse(name), partitions, replicationFactor.map(Integer::shortValue));
        try (AdminConnection connection = cluster.connect()) {
            QueuePlan plan = QueuePlan.check(new QueueCalls(connection, name), jobs, settings);
            List<String> done = plan.carryOut();
            console.show(
                    Json.object(
                            "name",
                            name,
                            "topic",
                            jobs.name(),
                            "dead_letter_topic",
                            plan.deadLetterTopic(),
                            "changes",
                            done),
                    done.isEmpty()
                            ? "Queue %s exists already, as asked.".formatted(name)
                            : "Queue %s is ready: %s.".formatted(name, String.join(", ", done)));
        }
    }
}
