package io.rookery.cli.records;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.FullDisk;
import io.rookery.cli.console.StandardStreams;
import io.rookery.cli.console.StopSignal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery produce}. */
@Command(
        name = "produce",
        header = "Write each line of standard input as a record.",
        description =
                "Succeeds only if every record has reached all in-sync replicas, and stops reading at the first that fails.",
        footer = {
            "%nExample:",
            "  rookery produce orders < orders.txt",
            "  echo 'alice:3 pears' | rookery produce orders --key-separator : --header source=shop",
            "  echo 'half price' | rookery produce offers --ttl 1h"
        })
public final class ProduceCommand implements Runnable {
    private static final int LONGEST_LINE = 16 << 20;

    /** Longer than a failover that has to wait for a ZooKeeper session to expire. */
    private static final int PATIENCE_MILLIS = 30_000;

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    LineFormat format;

    @Mixin
    RecordTimeOptions times;

    @Parameters(paramLabel = "TOPIC", description = "The topic; a cluster that allows it creates a missing one.")
    String topic;

    @Override
    public void run() {
        format.check(command);
        format.headers.putAll(times.headers(command));
        Collection<Node> brokers;
        try (AdminConnection connection = cluster.connect()) {
            brokers = connection.brokers().values();
            times.requireEffectOn(topic, connection);
        }
        var calls = new BrokerCalls(cluster, AdminConnection.BRIEFLY_MILLIS);
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE);
                Producer<byte[], byte[]> producer = cluster.create(() ->
                        new KafkaProducer<>(properties(), new ByteArraySerializer(), new ByteArraySerializer()))) {
            // This thread may be stuck in a read, so the signal's thread delivers what has been read.
            stop.received().thenRun(producer::flush).whenComplete((flushed, failure) -> stop.close());
            new LineSender(producer, topic, format, () -> FullDisk.on(brokers, calls))
                    .sendAll(new LineReader(StandardStreams.of(command).input(), LONGEST_LINE));
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties = new HashMap<>();
        // The topic's own limit decides, not the client's smaller default.
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * LONGEST_LINE);
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, PATIENCE_MILLIS);
        if (!cluster.setsRequestTimeout()) {
            properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS);
            properties.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS / 3);
        }
        return cluster.clientProperties(properties);
    }
}
