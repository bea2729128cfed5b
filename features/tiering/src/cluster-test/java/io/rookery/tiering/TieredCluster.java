package io.rookery.tiering;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.log.cleaner.LogOffload;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import io.rookery.tiering.layout.ManifestPageCache;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.store.MemoryBucket;
import io.rookery.tiering.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three brokers and a bucket. Three records fill a segment of a tiered topic, and none stays local once it is uploaded. */
final class TieredCluster {
    static final int INTERVAL_MILLIS = 200;

    final SimulatedCluster cluster = new SimulatedCluster(5);
    final MemoryBucket bucket = new MemoryBucket(cluster.simulation);
    final ConfigClient configs = new ConfigClient(cluster);
    final StorageClient storage = new StorageClient(cluster);
    final List<String> written = new ArrayList<>();

    TieredCluster(String... settings) {
        cluster.with(bucket)
                .with("remote.log.manager.task.interval.ms", INTERVAL_MILLIS)
                .with("rookery.progress.topic.num.partitions", 1)
                .with("transaction.partition.verification.enable", false)
                .with("log.segment.bytes", 240);
        Stream.of(settings).map(pair -> pair.split("=", 2)).forEach(pair -> cluster.with(pair[0], pair[1]));
        cluster.start(1, 2, 3);
    }

    /** A connection does not outlive its broker. */
    SimulatedClient client() {
        return cluster.newClient();
    }

    TopicPartition create(String topic, List<Integer> replicas, String... settings) {
        Map<String, String> all = new TreeMap<>(
                Map.of("remote.storage.enable", "true", "local.retention.bytes", "1", "retention.ms", "-1"));
        Stream.of(settings).map(pair -> pair.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        return client().create(
                        topic,
                        replicas,
                        all.entrySet().stream().map(Object::toString).toArray(String[]::new));
    }

    void write(TopicPartition id, int records) {
        SimulatedClient client = client();
        for (int left = records; left > 0; left--) {
            String value = "v%03d".formatted(written.size());
            assertThat(client.produce(cluster.leader(id), id, SimulatedClient.ALL, value))
                    .startsWith("NONE");
            written.add(value);
            cluster.simulation.runFor(10);
        }
    }

    /** Until the running replicas have no closed segment left. */
    void awaitOffload(TopicPartition id) {
        cluster.runUntil(() -> cluster.running().stream()
                .flatMap(broker -> cluster.metrics(broker).replicas().find(id).stream())
                .allMatch(replica ->
                        new LogOffload(replica.log()).closedSegmentEnd(0).isEmpty()));
    }

    void runRounds() {
        cluster.simulation.runFor(10 * INTERVAL_MILLIS);
    }

    Log log(int broker, TopicPartition id) {
        return cluster.metrics(broker).replicas().get(id).log();
    }

    FetchResponse.Partition fetch(int broker, TopicPartition id, long offset) {
        return SimulatedClient.only(
                client().fetch(broker, SimulatedClient.fetchRequest(SimulatedClient.position(id, offset))));
    }

    /** All that a consumer finds from the earliest offset on. */
    List<String> readAll(int broker, TopicPartition id) {
        // A follower hears of the high watermark with its next fetch.
        cluster.simulation.runFor(600);
        List<String> values = new ArrayList<>();
        long offset = log(broker, id).startOffset();
        while (offset < log(broker, id).highWatermark()) {
            long from = offset;
            for (RecordBatch batch : batchesOf(fetch(broker, id, offset))) {
                values.addAll(batch.isControl() ? List.of() : TestBatches.values(batch.bytes()));
                offset = batch.lastOffset() + 1;
            }
            assertThat(offset).isGreaterThan(from);
        }
        return values;
    }

    static List<RecordBatch> batchesOf(FetchResponse.Partition answer) {
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        ByteBuf copy = Unpooled.buffer();
        answer.records().copyTo(copy);
        answer.release();
        return RecordBatch.allIn(copy);
    }

    PartitionFolder folder(TopicPartition id) {
        String clusterId =
                client().metadata(cluster.running().iterator().next()).clusterId();
        return PartitionFolder.of(clusterId, id.topic(), cluster.topicId(id.topic()), id.partition());
    }

    ObjectStore store() {
        return bucket.connect("test", cluster.simulation.newScheduler());
    }

    RemoteHead head(TopicPartition id) {
        return cluster.simulation
                .resultOf(new PublishedHeads(store(), folder(id)).latest())
                .orElseThrow();
    }

    /** The keys of the pages and segments that the latest head names. */
    List<String> namedKeys(TopicPartition id) {
        List<String> keys = new ArrayList<>();
        PartitionFolder folder = folder(id);
        cluster.simulation.resultOf(head(id).manifest()
                .forEach(
                        new ManifestPageCache(store()).in(folder),
                        node -> completedFuture(keys.add(folder.key(node)))));
        return keys;
    }

    void assertNoLeftovers(TopicPartition id) {
        List<String> expected = new ArrayList<>(namedKeys(id));
        expected.add(folder(id).headKey(head(id).sequence()));
        assertThat(bucket.keysWith(folder(id).prefix())).containsExactlyInAnyOrderElementsOf(expected);
    }

    String troubles(int broker) {
        return cluster.tiering(broker).statuses().stream()
                .flatMap(status -> status.troubles().values().stream())
                .collect(Collectors.joining("\n"));
    }

    void wipe(int broker) {
        cluster.stop(broker);
        cluster.replaceDisk(broker);
        cluster.start(broker);
    }
}
