package io.rookery.cli.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.queues.redrive.DeadLetter;
import io.rookery.queues.redrive.PartitionRedrive;
import io.rookery.queues.redrive.QueueRedrive;
import io.rookery.queues.settings.ShareSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.header.Header;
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
            QueueRedrive redrive = scan(calls, queue, topic);
            if (!unplaced.isEmpty()) {
                console.note(
                        "%s cannot be sent back, for naming no partition of the queue. In %s, by partition and offset: %s."
                                .formatted(Words.count(unplaced.size(), "dead letter"), topic, Words.some(unplaced)));
            }
            if (dryRun) {
                int pending = redrive.pending();
                console.show(
                        Json.object("name", name, "pending", pending),
                        "Queue %s has %s to send back.".formatted(name, Words.count(pending, "dead letter")));
                return;
            }
            try {
                redrive.partitions().forEach(partition -> send(connection, partition));
            } finally {
                report(redrive, topic);
            }
            if (!skipMissing && !redrive.missing().isEmpty()) {
                throw new CommandException(
                        "Some dead letters were not sent back, because records have left the queue's topic. Read those with 'rookery consume %s --json', and then pass them over with --skip-missing."
                                .formatted(topic));
            }
        }
    }

    private QueueRedrive scan(QueueCalls calls, DescribedQueue queue, String topic) {
        Uuid topicId = DescribedQueue.idOf(calls.connection()
                .describe(List.of(topic))
                .findFirst()
                .orElseThrow(() -> new CommandException(
                        "The dead-letter topic '%s' does not exist. 'rookery queue create' makes it."
                                .formatted(topic))));
        Map<TopicPartition, DescribedQueue.Part> parts = queue.parts().stream()
                .collect(Collectors.toMap(
                        part -> new TopicPartition(part.id().topic(), part.id().partition()), part -> part));
        var redrive = new QueueRedrive(
                name, topicId, id -> Optional.ofNullable(parts.get(id)).map(part -> sourceOf(id, part)));
        new DeadLetterScan(calls.connection(), topic).forEach(record -> add(redrive, record));
        return redrive;
    }

    private void add(QueueRedrive redrive, ConsumerRecord<?, ?> record) {
        DeadLetter.Headers headers =
                header -> Optional.ofNullable(record.headers().lastHeader(header))
                        .map(Header::value)
                        .map(value -> new String(value, UTF_8));
        if (headers.isOf(name)) {
            QueueRedrive.Standing standing = DeadLetter.of(
                            record.partition(),
                            record.offset(),
                            record.leaderEpoch().orElse(-1),
                            headers)
                    .map(redrive::add)
                    .orElse(QueueRedrive.Standing.UNPLACED);
            if (standing == QueueRedrive.Standing.UNPLACED) {
                unplaced.add(record.partition() + ":" + record.offset());
            }
        }
    }

    private static PartitionRedrive.Source sourceOf(TopicPartition id, DescribedQueue.Part part) {
        return new PartitionRedrive.Source(
                id,
                part.topicId(),
                part.summary()
                        .orElseThrow(() -> new CommandException("Cannot redrive %s: %s Nothing has changed."
                                .formatted(id, part.trouble().orElseThrow())))
                        .redriveMarks());
    }

    private void send(AdminConnection connection, PartitionRedrive partition) {
        for (var next = partition.nextRequest(skipMissing);
                next.isPresent();
                next = partition.nextRequest(skipMissing)) {
            RedriveShareRecordsRequest request = next.get();
            partition.take(request, QueueCalls.patiently(() -> ask(connection, partition.id(), request)));
        }
    }

    private static RedriveShareRecordsResponse ask(
            AdminConnection connection, TopicPartition id, RedriveShareRecordsRequest request) {
        String action = "redrive " + id;
        RedriveShareRecordsResponse response = connection
                .partitions(id.topic(), List.of(id.partition()))
                .get(0)
                .leader()
                .map(leader -> connection.brokers().get(leader))
                .map(leader -> new BrokerCalls(connection.cluster(), BrokerCalls.PATIENCE_MILLIS)
                        .call(Map.of(leader, request), 0)
                        .get(leader))
                .orElseThrow(() -> ClientFailures.cannot(
                        action, new NetworkException("It has no leader that answers. Check 'rookery health'.")));
        ErrorCode code = response.errorCode();
        if (code == ErrorCode.NONE) {
            return response;
        }
        String reason = requireNonNullElse(response.errorMessage(), code.name());
        throw ClientFailures.cannot(
                action, code.isRetriable() ? new NetworkException(reason) : new KafkaException(reason));
    }

    private void report(QueueRedrive redrive, String topic) {
        int sent = redrive.sent();
        int unfinished = redrive.unfinished();
        var missing = new Table("TOPIC", "PARTITION", "OFFSET", "DEAD-LETTER-PARTITION", "DEAD-LETTER-OFFSET");
        redrive.missing()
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
