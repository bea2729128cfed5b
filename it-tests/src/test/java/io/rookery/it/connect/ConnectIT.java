package io.rookery.it.connect;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A distributed Kafka Connect worker counts into a topic, exactly once, and copies the topic into a file. */
class ConnectIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int LINES_PER_WORKER = 500;

    private final int restPort = Ports.free(1);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aRestartedWorkerFindsItsConnectorsAndCarriesOnWhereTheyStopped() throws Exception {
        Path output = Files.createFile(folder.resolve("output.txt"));
        Map<String, String> brokerSettings = Map.of(
                "group.initial.rebalance.delay.ms", "0",
                "offsets.topic.num.partitions", "1",
                "transaction.state.log.num.partitions", "1");

        try (var cluster = LocalCluster.start(folder.resolve("cluster"), 1, LocalCluster.FREE_PORTS, brokerSettings);
                var processes = new Children(folder)) {
            Child worker = startWorker(processes, cluster);
            create(
                    worker,
                    "source",
                    Map.of(
                            "connector.class", CountingSource.class.getName(),
                            "exactly.once.support", "required",
                            "topic.creation.default.partitions", "1",
                            "topic.creation.default.replication.factor", "1"));
            create(
                    worker,
                    "sink",
                    Map.of(
                            "connector.class",
                            FileSink.class.getName(),
                            FileSink.FILE,
                            output.toString(),
                            "topics",
                            CountingSource.TOPIC));
            awaitLines(worker, output, LINES_PER_WORKER);

            worker.stop();
            int countedByFirst = counted(cluster).size();
            worker = startWorker(processes, cluster);

            awaitLines(worker, output, countedByFirst + LINES_PER_WORKER);
            awaitRunning(worker, "source");
            awaitRunning(worker, "sink");
            worker.stop();
            assertCountsFromZero(counted(cluster));
            assertCountsFromZero(Files.readAllLines(output));
        }
    }

    /** A process of its own, since a worker installs shutdown hooks, class loaders and MBeans. */
    private Child startWorker(Children processes, LocalCluster cluster) throws IOException {
        Path settings = Files.writeString(folder.resolve("worker.properties"), """
                bootstrap.servers=%s
                listeners=http://%s:%d
                task.shutdown.graceful.timeout.ms=%d
                group.id=workers
                config.storage.topic=connect-configs
                config.storage.replication.factor=1
                offset.storage.topic=connect-offsets
                offset.storage.replication.factor=1
                status.storage.topic=connect-status
                status.storage.replication.factor=1
                key.converter=org.apache.kafka.connect.storage.StringConverter
                value.converter=org.apache.kafka.connect.storage.StringConverter
                exactly.once.source.support=enabled
                consumer.isolation.level=read_committed
                plugin.discovery=service_load
                """.formatted(
                        cluster.bootstrapServers(), Ports.HOST, restPort, Patience.LIMIT.toMillis()));
        Child worker = processes.java("worker", ConnectDistributed.class, settings.toString());
        whileAlive(worker, "a healthy worker")
                .until(() -> Http.get(restPort, "/health").statusCode() == 200);
        return worker;
    }

    /** A worker refuses changes while its group rebalances, as it does after each new connector. */
    private void create(Child worker, String name, Map<String, String> settings) {
        whileAlive(worker, "the connector " + name).untilAsserted(() -> {
            var response = Http.put(restPort, "/connectors/" + name + "/config", JSON.writeValueAsString(settings));
            assertThat(response.statusCode()).as(response.body()).isIn(200, 201);
        });
        awaitRunning(worker, name);
    }

    private void awaitRunning(Child worker, String name) {
        whileAlive(worker, "the task of " + name).untilAsserted(() -> {
            String status =
                    Http.get(restPort, "/connectors/" + name + "/status").body();
            assertThat(JSON.readTree(status).at("/tasks/0/state").asText())
                    .as(status)
                    .isEqualTo("RUNNING");
        });
    }

    private static void awaitLines(Child worker, Path file, int count) {
        whileAlive(worker, count + " lines")
                .until(() -> Files.readAllLines(file).size() >= count);
    }

    private static ConditionFactory whileAlive(Child worker, String what) {
        return waitFor(what)
                .ignoreExceptionsInstanceOf(IOException.class)
                .failFast(() -> assertThat(worker.isAlive()).as(worker::errors).isTrue());
    }

    private static List<String> counted(LocalCluster cluster) {
        try (var topic = new CommittedReader(cluster.bootstrapServers(), CountingSource.TOPIC)) {
            return topic.all();
        }
    }

    private static void assertCountsFromZero(List<String> numbers) {
        assertThat(numbers)
                .hasSizeGreaterThanOrEqualTo(2 * LINES_PER_WORKER)
                .isEqualTo(IntStream.range(0, numbers.size())
                        .mapToObj(String::valueOf)
                        .toList());
    }
}
