package io.rookery.cli.records;

import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import io.rookery.cli.console.Bounds;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.StopSignal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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
        header = "Print the value of each record of a topic as a line.",
        description =
                "Reads until Ctrl-C: all partitions, or with --group its share of them. A pipe or a file gets the exact bytes; a terminal gets control characters as escapes.",
        footer = {
            "%nExample:",
            "  rookery consume orders --from-beginning --max-messages 10",
            "  rookery consume orders --group billing"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ConsumeCommand implements Runnable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
    private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(2);
    private static final int COORDINATOR_PATIENCE_SECONDS = 15;

    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Parameters(paramLabel = "TOPIC", description = "The topic.")
    String topic;

    @Option(names = "--from-beginning", description = "Start at the oldest record, not at the next new one.")
    boolean fromBeginning;

    @Option(names = "--max-messages", paramLabel = "N", description = "Stop after this many records.")
    long maxMessages = Long.MAX_VALUE;

    @Option(
            names = "--group",
            paramLabel = "GROUP",
            description = "Join this consumer group, start where it has committed, and commit what is printed.")
    @Nullable
    String group;

    @Override
    public void run() {
        Bounds.require(command, "--max-messages", maxMessages, 0, Long.MAX_VALUE);
        if (group != null && group.isBlank()) {
            throw new ParameterException(command.commandLine(), "--group is empty, but it must name a group");
        }
        List<TopicPartition> partitions = checkCluster();
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE)) {
            consume(partitions, stop.received());
        } catch (KafkaException e) {
            throw ClientFailures.cannot("read topic '" + topic + "'", e);
        } catch (IOException e) {
            if (!RecordPrinter.isClosedPipe(e)) {
                throw new CommandException("Cannot write the output: " + e.getMessage() + ".", e);
            }
        }
    }

    private void consume(List<TopicPartition> partitions, CompletableFuture<Void> stopped) throws IOException {
        Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            if (group == null) {
                consumer.assign(partitions);
            } else {
                consumer.subscribe(List.of(topic));
            }
            copy(consumer, stopped);
        } finally {
            // A fetch is usually waiting at the broker, and only a group needs to be told of the end.
            consumer.close(CloseOptions.timeout(group == null ? Duration.ZERO : LEAVE_PATIENCE));
        }
    }

    private void copy(Consumer<byte[], byte[]> consumer, CompletableFuture<Void> stopped) throws IOException {
        // Java 17 cannot tell whether its output alone is a terminal, so the launcher does.
        var printer =
                new RecordPrinter(new FileOutputStream(FileDescriptor.out), Boolean.getBoolean("rookery.terminal"));
        long printed = 0;
        while (printed < maxMessages && !stopped.isDone()) {
            Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
            Iterator<ConsumerRecord<byte[], byte[]>> records =
                    consumer.poll(POLL).iterator();
            for (; records.hasNext() && printed < maxMessages; printed++) {
                ConsumerRecord<byte[], byte[]> record = records.next();
                printer.print(record.value());
                positions.put(
                        new TopicPartition(topic, record.partition()),
                        new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
            }
            printer.flush();
            // Before the next poll, in which the partitions may pass to another member.
            if (group != null && !positions.isEmpty()) {
                consumer.commitSync(positions);
            }
        }
    }

    /** Returns the topic's partitions. A consumer would wait for a missing topic or coordinator without a word. */
    private List<TopicPartition> checkCluster() {
        try (Connection connection = cluster.connect()) {
            List<TopicPartition> partitions = connection.describe(topic).partitions().stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            if (group != null) {
                awaitCoordinator(connection, group);
            }
            return partitions;
        }
    }

    private static void awaitCoordinator(Connection connection, String groupId) {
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
                    "No broker took on group '%s' within %d seconds. Check that at least offsets.topic.replication.factor brokers are up."
                            .formatted(groupId, COORDINATOR_PATIENCE_SECONDS),
                    e);
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties = cluster.clientProperties();
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, fromBeginning ? "earliest" : "latest");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        if (group != null) {
            properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
            // That would also commit what was fetched and never printed.
            properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        }
        return properties;
    }
}
