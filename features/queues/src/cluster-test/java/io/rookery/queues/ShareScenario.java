package io.rookery.queues;

import static io.rookery.queues.ShareWorker.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A topic of one partition, and a share group that reads it from its beginning. */
final class ShareScenario {
    static final TopicPartition STORE = new TopicPartition("__rookery_progress", 0);

    final SimulatedCluster cluster;
    final SimulatedClient client;
    final TopicPartition jobs;
    final Uuid topicId;

    private int members;

    ShareScenario(SimulatedCluster cluster, SimulatedClient client, List<Integer> replicas, String... topicSettings) {
        this.cluster = cluster;
        this.client = client;
        jobs = client.create("jobs", replicas, topicSettings);
        cluster.awaitLeader(jobs, replicas.get(0));
        topicId = client.metadata(replicas.get(0)).topics().stream()
                .filter(topic -> "jobs".equals(topic.name()))
                .findFirst()
                .orElseThrow()
                .topicId();
        configure("share.auto.offset.reset=earliest");
    }

    static SimulatedCluster newCluster() {
        return new SimulatedCluster(18).with("rookery.progress.topic.num.partitions", 1);
    }

    /** Broker 2 leads, and 3 is next. */
    static ShareScenario on(SimulatedCluster cluster, String... topicSettings) {
        cluster.start(1, 2, 3);
        return new ShareScenario(cluster, cluster.newClient(), List.of(2, 3, 1), topicSettings);
    }

    static String[] numbered(int count) {
        return IntStream.range(0, count).mapToObj(index -> "job" + index).toArray(String[]::new);
    }

    void configure(String... pairs) {
        assertThat(tryConfiguring(client, pairs).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(100);
    }

    IncrementalAlterConfigsResponse.Result tryConfiguring(SimulatedClient by, String... pairs) {
        var changes = Stream.of(pairs)
                .map(pair -> pair.split("=", 2))
                .map(pair -> new IncrementalAlterConfigsRequest.Config(pair[0], (byte) 0, pair[1]))
                .toList();
        var request = new IncrementalAlterConfigsRequest(
                List.of(new IncrementalAlterConfigsRequest.Resource((byte) 32, GROUP, changes)), false);
        return by.call(leader(), request).responses().get(0);
    }

    int leader() {
        return cluster.leader(jobs);
    }

    /** One batch. Each entry is a value and its headers. */
    void write(String... entries) {
        write(TestBatches.withHeaders(Codec.NONE, cluster.simulation.wallMillis(), entries)
                .build());
    }

    void write(ByteBuf batch) {
        assertThat(client.produce(leader(), jobs, SimulatedClient.ALL, batch)).startsWith("NONE");
    }

    ShareWorker worker() {
        return worker(cluster.newClient(), leader());
    }

    ShareWorker worker(SimulatedClient over, int broker) {
        return new ShareWorker(cluster, over, broker, topicId, "member" + members++);
    }

    void killLeader() {
        int before = leader();
        cluster.kill(before);
        cluster.runUntil(() -> leader() != before && leader() > 0);
        cluster.awaitLeader(jobs, leader());
    }

    void trim(long offset) {
        var topic = new DeleteRecordsRequest.Topic("jobs", List.of(new DeleteRecordsRequest.Partition(0, offset)));
        assertThat(client.call(leader(), new DeleteRecordsRequest(List.of(topic), 30_000))
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .lowWatermark())
                .isEqualTo(offset);
    }

    DescribeSharePartitionsRequest describeRequest(boolean start) {
        return new DescribeSharePartitionsRequest(
                GROUP, start, List.of(new DescribeSharePartitionsRequest.Topic(topicId, List.of(0))));
    }

    DescribeSharePartitionsResponse.Partition describe() {
        var partition = client.call(leader(), describeRequest(false))
                .topics()
                .get(0)
                .partitions()
                .get(0);
        assertThat(partition.errorCode()).isEqualTo(ErrorCode.NONE);
        return partition;
    }

    RedriveShareRecordsResponse redrive(Long... offsets) {
        return client.call(
                leader(), new RedriveShareRecordsRequest(GROUP, topicId, 0, List.of(offsets), List.of(), null));
    }

    double groupMetric(String name) {
        return metric(name + "{group=\"" + GROUP + "\"}");
    }

    double metric(String name) {
        return new HttpReader(cluster, leader()).metrics().get("rookery_share_" + name);
    }

    long now() {
        return cluster.simulation.monotonicMillis();
    }
}
