package io.rookery.cli.queue;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.Uuid;
import io.rookery.queues.settings.ShareSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "redrive",
        header = "Send a queue's dead letters back to its workers.",
        description =
                "Each job comes again with all of its attempts, to this queue alone. A dead letter is sent back once, also if the command is interrupted and run again, and it stays in its topic. If a job's record has left the topic, the command names its dead letter and stops in that partition.",
        footer = {"%nExample:", "  rookery queue redrive emails"})
final class QueueRedriveCommand implements Runnable {
    private record Origin(TopicPartition source, int deadLetterPartition) {}

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The queue.")
    String name;

    @Option(
            names = "--skip-missing",
            description = "List the dead letters whose records have left the topic, and pass them over for good.")
    boolean skipMissing;

    @Option(
            names = "--dry-run",
            description = "Count the dead letters that have not been sent back, and change nothing.")
    boolean dryRun;

    private final Map<Origin, PartitionRedrive> redrives = new LinkedHashMap<>();
    // Their headers are broken, or name a partition in which the group has no state.
    private final List<String> unplaced = new ArrayList<>();

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            var calls = new QueueCalls(connection, name);
            DescribedQueue queue = DescribedQueue.read(connection, name);
            String topic = QueueCalls.valueOf(calls.settings(), ShareSettings.DEAD_LETTER_TOPIC.name())
                    .orElseThrow(() -> new CommandException(
                            "Queue '%s' has no dead-letter topic. 'rookery queue create' gives it one."
                                    .formatted(name)));
            scan(calls, queue, topic);
            if (!unplaced.isEmpty()) {
                console.note(
                        "%s cannot be sent back, for naming no partition of the queue. In %s, by partition and offset: %s."
                                .formatted(Words.count(unplaced.size(), "dead letter"), topic, Words.some(unplaced)));
            }
            if (dryRun) {
                int pending = redrives.values().stream()
                        .mapToInt(PartitionRedrive::pending)
                        .sum();
                console.show(
                        Json.object("name", name, "pending", pending),
                        "Queue %s has %s to send back.".formatted(name, Words.count(pending, "dead letter")));
                return;
            }
            try {
                redrives.values().forEach(redrive -> redrive.run(skipMissing));
            } finally {
                report(topic);
            }
            if (!skipMissing
                    && redrives.values().stream()
                            .anyMatch(redrive -> !redrive.missing().isEmpty())) {
                throw new CommandException(
                        "Some dead letters were not sent back, because records have left the queue's topic. Read those with 'rookery consume %s --json', and then pass them over with --skip-missing."
                                .formatted(topic));
            }
        }
    }

    private void scan(QueueCalls calls, DescribedQueue queue, String topic) {
        Uuid topicId = DescribedQueue.idOf(calls.connection()
                .describe(List.of(topic))
                .findFirst()
                .orElseThrow(() -> new CommandException(
                        "The dead-letter topic '%s' does not exist. 'rookery queue create' makes it."
                                .formatted(topic))));
        Map<TopicPartition, DescribedQueue.Part> parts =
                queue.parts().stream().collect(Collectors.toMap(DescribedQueue.Part::id, part -> part));
        new DeadLetterScan(calls.connection(), topic).forEach(record -> {
            if (DeadLetter.groupOf(record).equals(Optional.of(name))) {
                DeadLetter.of(record)
                        .filter(letter -> parts.containsKey(letter.source()))
                        .ifPresentOrElse(
                                letter -> redrives.computeIfAbsent(
                                                new Origin(letter.source(), letter.partition()),
                                                origin -> new PartitionRedrive(
                                                        calls,
                                                        requireNonNull(parts.get(origin.source())),
                                                        topicId,
                                                        origin.deadLetterPartition()))
                                        .add(letter),
                                () -> unplaced.add(record.partition() + ":" + record.offset()));
            }
        });
    }

    private void report(String topic) {
        int sent = redrives.values().stream().mapToInt(PartitionRedrive::sent).sum();
        int unfinished = redrives.values().stream()
                .mapToInt(PartitionRedrive::unfinished)
                .sum();
        var missing = new Table("TOPIC", "PARTITION", "OFFSET", "DEAD-LETTER-PARTITION", "DEAD-LETTER-OFFSET");
        redrives.values().stream()
                .flatMap(redrive -> redrive.missing().stream())
                .forEach(letter -> missing.add(
                        letter.source().topic(),
                        letter.source().partition(),
                        letter.sourceOffset(),
                        letter.partition(),
                        letter.offset()));
        List<Object> paragraphs = new ArrayList<>();
        paragraphs.add("Sent %s back to queue %s.%s"
                .formatted(
                        Words.count(sent, "dead letter"),
                        name,
                        unfinished == 0 ? "" : " It had the jobs of %d more already.".formatted(unfinished)));
        if (missing.size() > 0) {
            paragraphs.addAll(
                    List.of("These records have left their topic. Their dead letters stay in " + topic + ":", missing));
        }
        console.show(
                Json.object(
                        "name", name, "sent", sent, "unfinished", unfinished, "missing", missing, "unplaced", unplaced),
                paragraphs.toArray());
    }
}
