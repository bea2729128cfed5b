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
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery consume}. */
@Command(
        name = "consume",
        header = "Print the value of each record of a topic as a line.",
        description =
                "Reads all partitions, in no group, until Ctrl-C. A pipe or a file gets the exact bytes; a terminal gets control characters as escapes.",
        footer = {"%nExample:", "  rookery consume orders --from-beginning --max-messages 10"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ConsumeCommand implements Runnable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(2);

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

    @Override
    public void run() {
        Bounds.require(command, "--max-messages", maxMessages, 0, Long.MAX_VALUE);
        List<TopicPartition> partitions = partitions();
        Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE)) {
            consumer.assign(partitions);
            copy(consumer, stop.received());
        } catch (KafkaException e) {
            throw ClientFailures.cannot("read topic '" + topic + "'", e);
        } catch (IOException e) {
            if (!RecordPrinter.isClosedPipe(e)) {
                throw new CommandException("Cannot write the output: " + e.getMessage() + ".", e);
            }
        } finally {
            // A fetch is usually waiting at the broker, and there is nothing to commit.
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void copy(Consumer<byte[], byte[]> consumer, CompletableFuture<Void> stopped) throws IOException {
        // Java 17 cannot tell whether its output alone is a terminal, so the launcher does.
        var printer =
                new RecordPrinter(new FileOutputStream(FileDescriptor.out), Boolean.getBoolean("rookery.terminal"));
        long printed = 0;
        while (printed < maxMessages && !stopped.isDone()) {
            Iterator<ConsumerRecord<byte[], byte[]>> records =
                    consumer.poll(POLL).iterator();
            for (; records.hasNext() && printed < maxMessages; printed++) {
                printer.print(records.next().value());
            }
            printer.flush();
        }
    }

    private List<TopicPartition> partitions() {
        try (Connection connection = cluster.connect()) {
            return connection.describe(topic).partitions().stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties = cluster.clientProperties();
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, fromBeginning ? "earliest" : "latest");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return properties;
    }
}
