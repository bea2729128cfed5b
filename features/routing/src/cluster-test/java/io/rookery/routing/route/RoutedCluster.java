package io.rookery.routing.route;

import static io.rookery.simulator.SimulatedClient.ALL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.progress.ProgressSettings;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.KeyAndHeaderVisitor;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A simulated cluster with the source topic "orders", and what scenarios about its routes do to it. */
final class RoutedCluster {
    static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    /** A record of a target, whose headers read as "name=value". */
    record Copy(
            int partition,
            long timestamp,
            @Nullable String key,
            @Nullable String value,
            List<String> headers) {}

    final SimulatedCluster cluster;
    final Simulation simulation;

    RoutedCluster(SimulatedCluster started, List<Integer> replicas, String... settings) {
        cluster = started;
        simulation = started.simulation;
        client().create(ORDERS.topic(), replicas, settings);
        simulation.runFor(100);
    }

    static SimulatedCluster brokers(long seed) {
        return new SimulatedCluster(seed)
                .with("transaction.partition.verification.enable", false)
                .with(ProgressSettings.PARTITIONS.name(), 1);
    }

    /** Broker 1 is the controller, and broker 2 leads the source. */
    static RoutedCluster ofThree(String... settings) {
        return new RoutedCluster(brokers(3).start(1, 2, 3), List.of(2, 3, 1), settings);
    }

    SimulatedClient client() {
        return cluster.newClient();
    }

    /** Each partition is given by its replicas. */
    void createTarget(String topic, List<List<Integer>> partitions, String... settings) {
        SimulatedClient client = client();
        var wanted = CreateTopicsRequest.Topic.builder()
                .name(topic)
                .numPartitions(-1)
                .replicationFactor((short) -1)
                .assignments(IntStream.range(0, partitions.size())
                        .mapToObj(index -> new CreateTopicsRequest.Assignment(index, partitions.get(index)))
                        .toList())
                .configs(Stream.of(settings)
                        .map(pair -> pair.split("=", 2))
                        .map(pair -> new CreateTopicsRequest.Config(pair[0], pair[1]))
                        .toList());
        var created = client.call(
                client.controller(),
                CreateTopicsRequest.builder().topics(List.of(wanted.build())).build());
        assertThat(created.topics().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        simulation.runFor(100);
    }

    void createTarget(String topic, String... settings) {
        createTarget(topic, List.of(List.of(3, 1, 2)), settings);
    }

    ApiError deleteTopic(String topic) {
        SimulatedClient client = client();
        var answer = client.call(client.controller(), new DeleteTopicsRequest(List.of(), List.of(topic), 30_000), 5)
                .responses()
                .get(0);
        return new ApiError(answer.errorCode(), answer.errorMessage());
    }

    ErrorCode deleteRecords(TopicPartition id, long offset) {
        var asked = new DeleteRecordsRequest.Topic(
                id.topic(), List.of(new DeleteRecordsRequest.Partition(id.partition(), offset)));
        return client().call(cluster.leader(id), new DeleteRecordsRequest(List.of(asked), 5000))
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }

    /** Each edit is "NAME.to=value" to set a route's setting, or "NAME.to" to delete it. */
    ApiError tryEdit(String topic, String... edits) {
        String words = Stream.of(edits)
                .map(edit -> (edit.contains("=") ? "set:" : "delete:") + "rookery.route." + edit)
                .collect(Collectors.joining(" "));
        return new ConfigClient(cluster).outcome(anyBroker(), "edit topic " + topic + " " + words);
    }

    void edit(String... edits) {
        assertThat(tryEdit(ORDERS.topic(), edits)).isEqualTo(ApiError.NONE);
    }

    void alter(String topic, String edit) {
        new ConfigClient(cluster).alter(anyBroker(), "edit topic " + topic + " " + edit);
    }

    /** Each entry is a value and its headers, as in "soon rookery-delay-ms=5". */
    void write(String... entries) {
        write(TestBatches.withHeaders(Codec.NONE, simulation.wallMillis(), entries)
                .build());
    }

    void write(ByteBuf batch) {
        assertThat(client().produce(cluster.leader(ORDERS), ORDERS, ALL, batch)).startsWith("NONE");
    }

    /** Each value is its own key. */
    ByteBuf keyed(List<String> values) {
        return TestBatches.keyed(
                simulation.wallMillis(),
                values.stream().map(value -> value + "=" + value).toArray(String[]::new));
    }

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(index -> prefix + index).toList();
    }

    DescribeRoutesResponse.Progress progress(String name) {
        return client().call(cluster.leader(ORDERS), new DescribeRoutesRequest(null)).partitions().stream()
                .filter(partition -> partition.topic().equals(ORDERS.topic()))
                .flatMap(partition -> partition.routes().stream())
                .filter(route -> route.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    /** What a consumer with default settings gets, one partition after another. */
    List<Copy> copies(String topic) {
        SimulatedClient client = client();
        List<Copy> copies = new ArrayList<>();
        for (int partition = 0; cluster.leader(new TopicPartition(topic, partition)) >= 0; partition++) {
            var id = new TopicPartition(topic, partition);
            int leader = cluster.leader(id);
            long offset = client.listOffset(leader, id, -2).offset();
            for (long before = -1; offset > before; ) {
                before = offset;
                FetchResponse.Partition answer = SimulatedClient.only(
                        client.fetch(leader, SimulatedClient.fetchRequest(SimulatedClient.position(id, offset))));
                assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
                ByteBuf bytes = Unpooled.buffer();
                answer.records().copyTo(bytes);
                answer.release();
                for (RecordBatch batch : RecordBatch.allIn(bytes)) {
                    offset = batch.lastOffset() + 1;
                    addCopies(partition, batch, copies);
                }
            }
        }
        client.close();
        return copies;
    }

    List<@Nullable String> values(String topic) {
        return copies(topic).stream().<@Nullable String>map(Copy::value).toList();
    }

    List<@Nullable String> valuesAfter(long millis, String topic) {
        simulation.runFor(millis);
        return values(topic);
    }

    List<String> timerFiles(int broker) {
        try {
            return cluster.disk(broker).list(Path.of("/data/orders-0")).stream()
                    .filter(name -> name.startsWith("rookery-timers-"))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private int anyBroker() {
        return cluster.running().iterator().next();
    }

    private static void addCopies(int partition, RecordBatch batch, List<Copy> copies) {
        try (var records = RecordCursor.open(batch)) {
            while (!batch.isControl() && records.next()) {
                List<String> headers = new ArrayList<>();
                records.visit(new KeyAndHeaderVisitor() {
                    @Override
                    public void key(ByteBuffer bytes, int at, int length) {}

                    @Override
                    public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
                        headers.add(UTF_8.decode(bytes.slice(nameAt, nameLength))
                                + (valueLength < 0 ? "" : "=" + UTF_8.decode(bytes.slice(valueAt, valueLength))));
                    }
                });
                copies.add(
                        new Copy(partition, records.timestamp(), text(records.key()), text(records.value()), headers));
            }
        }
    }

    private static @Nullable String text(@Nullable ByteBuf bytes) {
        return bytes == null ? null : bytes.toString(UTF_8);
    }
}
