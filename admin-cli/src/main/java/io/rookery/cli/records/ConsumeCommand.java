package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.OptionBounds;
import io.rookery.cli.console.Printable;
import io.rookery.cli.console.StandardStreams;
import io.rookery.cli.console.StopSignal;
import io.rookery.cli.group.DescribedShareGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery consume}. */
@Command(
        name = "consume",
        header = "Print the records of a topic, one to a line.",
        description =
                "Reads until Ctrl-C: all partitions, or with --group its share of them. A pipe or a file gets the exact bytes; a terminal gets control characters as escapes.",
        footer = {
            "%nExample:",
            "  rookery consume orders --from-beginning --max-messages 10",
            "  rookery consume orders --partition 0 --from 15m --until-end --json",
            "  rookery consume orders --group billing",
            "  rookery consume emails --queue"
        })
public final class ConsumeCommand implements Runnable {

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
    private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(2);
    private static final int COORDINATOR_PATIENCE_SECONDS = 15;

    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Parameters(paramLabel = "TOPIC", description = "The topic.")
    String topic;

    @Mixin
    ConsumeRangeOptions range;

    @Option(
            names = "--key-separator",
            paramLabel = "TEXT",
            description = "Print each record's key and this before its value.")
    @Nullable
    String separator;

    @Option(
            names = "--json",
            description =
                    "Print each record as a JSON object with its topic, partition, offset, timestamp, key, value and headers. Bytes that are not UTF-8 go in key_base64 or value_base64.")
    boolean json;

    @Option(names = "--max-messages", paramLabel = "N", description = "Stop after this many records.")
    long maxMessages = Long.MAX_VALUE;

    @Option(
            names = "--group",
            paramLabel = "GROUP",
            description = "Join this consumer group, start where it has committed, and commit what is printed.")
    @Nullable
    String group;

    @Option(
            names = "--queue",
            description =
                    "Be a worker of the queue that has the topic's name, or of the one that --group names. Each job is accepted once it is printed.")
    boolean queue;

    @Option(
            names = "--uncommitted",
            description =
                    "Also print the records of open and aborted transactions. Without it, a partition is read up to its oldest open transaction.")
    boolean uncommitted;

    @Override
    public void run() {
        checkOptions();
        List<DescribedPartition> partitions;
        List<OffsetResolver.Found> bounds;
        // A consumer would wait for a missing topic or coordinator without a word.
        try (AdminConnection connection = cluster.connect()) {
            partitions = connection.partitions(topic, range.partitions);
            bounds = range.find(connection, partitions, isolation());
            if (queue) {
                DescribedShareGroup.requireQueue(connection, queueName());
            } else if (group != null) {
                awaitCoordinator(connection, group);
            }
        }
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE)) {
            if (queue) {
                RecordPrinter printer = printer();
                new QueueReader(cluster, queueName(), topic, maxMessages)
                        .copy(
                                jobs -> print(printer, jobs),
                                stop.received(),
                                warning -> command.commandLine().getErr().println(Printable.line(warning)));
            } else {
                consume(partitions, bounds, stop.received());
            }
        } catch (KafkaException e) {
            throw ClientFailures.cannot("read topic '" + topic + "'", e);
        } catch (IOException e) {
            if (!RecordPrinter.isClosedPipe(e)) {
                throw new CommandException("Cannot write the output: " + e.getMessage() + ".", e);
            }
        }
    }

    private void checkOptions() {
        OptionBounds.require(command, "--max-messages", maxMessages, 0, Long.MAX_VALUE);
        refuseIf(group != null && group.isBlank(), "--group is empty, but it must name a group");
        refuseIf(
                queue && (range.isExact() || range.fromBeginning || uncommitted),
                "--queue cannot go with --partition, --from, --from-beginning, --until-end or --uncommitted. 'rookery queue seek' moves a queue");
        refuseIf(
                group != null && range.isExact(),
                "--group cannot go with --partition, --from or --until-end. 'rookery group seek' moves a group");
        refuseIf(range.fromBeginning && range.from.isPresent(), "--from-beginning cannot go with --from");
        refuseIf(json && separator != null, "--json cannot go with --key-separator");
    }

    private void refuseIf(boolean wrong, String message) {
        if (wrong) {
            throw new ParameterException(command.commandLine(), message);
        }
    }

    private void consume(
            List<DescribedPartition> partitions, List<OffsetResolver.Found> bounds, CompletableFuture<Void> stopped)
            throws IOException {
        Consumer<byte[], byte[]> consumer = cluster.create(
                () -> new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        try {
            if (group == null) {
                consumer.assign(partitions.stream().map(DescribedPartition::id).toList());
            } else {
                consumer.subscribe(List.of(topic));
            }
            bounds.forEach(bound -> consumer.seek(bound.partition(), bound.nearest()));
            Map<TopicPartition, Long> ends = range.untilEnd
                    ? bounds.stream()
                            .collect(Collectors.toMap(OffsetResolver.Found::partition, OffsetResolver.Found::end))
                    : Map.of();
            copy(new BoundedConsumer(consumer, ends, maxMessages), stopped);
        } finally {
            // A fetch is usually waiting at the broker, and only a group needs to be told of the end.
            consumer.close(CloseOptions.timeout(group == null ? Duration.ZERO : LEAVE_PATIENCE));
        }
    }

    private void copy(BoundedConsumer reading, CompletableFuture<Void> stopped) throws IOException {
        RecordPrinter printer = printer();
        while (!reading.isOver() && !stopped.isDone()) {
            List<ConsumerRecord<byte[], byte[]>> records = reading.next();
            print(printer, records);
            if (group != null) {
                reading.commit(records);
            }
        }
    }

    private RecordPrinter printer() {
        StandardStreams streams = StandardStreams.of(command);
        return new RecordPrinter(streams.output(), streams.terminal());
    }

    private void print(RecordPrinter printer, List<ConsumerRecord<byte[], byte[]>> records) throws IOException {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (separator != null) {
                printer.print(record.key(), separator, record.value());
            } else {
                printer.print(json ? RecordJson.write(record).getBytes(UTF_8) : record.value());
            }
        }
        printer.flush();
    }

    private String queueName() {
        return Objects.requireNonNullElse(group, topic);
    }

    private static void awaitCoordinator(AdminConnection connection, String groupId) {
        var patiently = new ListConsumerGroupOffsetsOptions().timeoutMs(COORDINATOR_PATIENCE_SECONDS * 1000);
        try {
            connection.await(
                    connection
                            .admin()
                            .listConsumerGroupOffsets(groupId, patiently)
                            .all(),
                    "use group '" + groupId + "'");
        } catch (CommandException e) {
            if (!(e.getCause() instanceof RetriableException)) {
                throw e;
            }
            throw new CommandException(
                    "No broker took on group '%s' within %d seconds. Check 'rookery health', and that offsets.topic.replication.factor brokers are up if that is set."
                            .formatted(groupId, COORDINATOR_PATIENCE_SECONDS),
                    e);
        }
    }

    private IsolationLevel isolation() {
        String everything = IsolationLevel.READ_UNCOMMITTED.toString();
        Object fromFile = cluster.clientProperties(Map.of()).get(ConsumerConfig.ISOLATION_LEVEL_CONFIG);
        return uncommitted
                        || everything.equalsIgnoreCase(String.valueOf(fromFile).strip())
                ? IsolationLevel.READ_UNCOMMITTED
                : IsolationLevel.READ_COMMITTED;
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties =
                cluster.clientProperties(Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
        properties.put(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, range.start() == Position.Edge.END ? "latest" : "earliest");
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation().toString());
        // That would also commit what was fetched and never printed.
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        // An application's own properties may be borrowed for their login, and must not drag its group in.
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        if (group != null) {
            properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        }
        return properties;
    }
}
