package io.rookery.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.FindCoordinatorResponse.Coordinator;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GroupsTest {
    private static final String GROUP = "billing";
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);

    private final SimulatedCluster cluster = new SimulatedCluster(1).with("offsets.topic.num.partitions", 1);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void withTooFewBrokersTheErrorNamesTheSettingAndGroupsWorkOnceThereAreEnough() {
        cluster.with("offsets.topic.replication.factor", 3).start(1, 2);

        Coordinator refusal = find(1);
        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(refusal.errorMessage()).contains("Start 1 more", "offsets.topic.replication.factor");

        cluster.start(3);
        int coordinator = coordinator();
        assertThat(coordinator).isEqualTo(cluster.leader(OFFSETS));
        assertThat(client.call(2, FindCoordinatorRequest.builder().key(GROUP).build(), 0)
                        .nodeId())
                .isEqualTo(coordinator);
    }

    @Test
    void askingForItsMetadataCreatesTheOffsetsTopicWithItsOwnSettings() {
        cluster.with("num.partitions", 7).with("default.replication.factor", 1).start(1, 2, 3);

        var asked = new MetadataRequest.Topic(Uuid.ZERO, OFFSETS.topic());
        client.call(2, MetadataRequest.builder().topics(List.of(asked)).build());

        cluster.awaitIsr(OFFSETS, 1, 2, 3);
        assertThat(client.metadata(2).topics().get(0).partitions()).hasSize(1);
        assertThat(cluster.zooKeeper.text("/config/topics/__consumer_offsets").orElseThrow())
                .contains("\"cleanup.policy\":\"compact\"", "\"segment.bytes\":\"104857600\"");
    }

    @Test
    void theLastCommitOutlivesItsCoordinatorThoughTheFollowersHighWatermarkLags() {
        TopicPartition orders = startWithTopic();
        int first = coordinator();
        assertThat(commit(first, orders, 5)).isEqualTo(ErrorCode.NONE);

        cluster.kill(first);
        cluster.runUntil(() -> cluster.leader(OFFSETS) != first);

        assertThat(committed(coordinator(), orders)).isEqualTo(5);
        cluster.start(first);
        assertThat(commit(first, orders, 6)).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void aCommitThatNoFollowerGetsTimesOutAndIsNotServed() {
        cluster.with("rookery.handover.enable", false);
        TopicPartition orders = startWithTopic();
        int coordinator = coordinator();
        commit(coordinator, orders, 5);

        cluster.cutFromPeers(coordinator);

        assertThat(commit(coordinator, orders, 6)).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
        assertThat(committed(coordinator, orders)).isEqualTo(5);
    }

    @Test
    void aDeletedTopicTakesItsOffsetsAlong() {
        TopicPartition orders = startWithTopic();
        int coordinator = coordinator();
        commit(coordinator, orders, 5);

        client.call(
                client.controller(),
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(5000)
                        .build(),
                5);
        cluster.simulation.runFor(1000);

        assertThat(committed(coordinator, orders)).isEqualTo(-1);
    }

    @Test
    void theConsumerProtocolIsAdvertisedOnlyWhileTheSwitchIsOn() {
        cluster.start(1);
        assertThat(advertised()).contains(Api.CONSUMER_GROUP_HEARTBEAT.key(), Api.CONSUMER_GROUP_DESCRIBE.key());

        Registry registry = cluster.session(1);
        Optional<Znode> node = cluster.simulation.resultOf(registry.read(ZnodePaths.FEATURE_SWITCH));
        String off = "{\"version\":1,\"enabled\":false,\"epoch\":2}";
        cluster.simulation.resultOf(registry.write(List.of(ZnodeOperation.put(ZnodePaths.FEATURE_SWITCH, off, node))));
        cluster.simulation.runFor(100);

        assertThat(advertised())
                .contains(Api.JOIN_GROUP.key())
                .doesNotContain(Api.CONSUMER_GROUP_HEARTBEAT.key(), Api.CONSUMER_GROUP_DESCRIBE.key());
    }

    @Test
    void aTopicThatANewControllerCannotReadKeepsItsOffsets() {
        cluster.with("offsets.topic.replication.factor", 1).start(1);
        TopicPartition orders = client.create("orders", List.of(1));
        int coordinator = coordinator();
        commit(coordinator, orders, 5);
        Registry registry = cluster.session(1);
        String path = "/brokers/topics/orders";
        Optional<Znode> node = cluster.simulation.resultOf(registry.read(path));
        cluster.simulation.resultOf(registry.write(List.of(ZnodeOperation.put(path, "{", node))));

        cluster.simulation.resultOf(
                registry.write(List.of(ZnodeOperation.delete(ZnodePaths.CONTROLLER, ZnodeOperation.ANY_VERSION))));
        cluster.simulation.runFor(5000);

        assertThat(client.metadata(1).topics()).noneMatch(topic -> "orders".equals(topic.name()));
        assertThat(committed(coordinator, orders)).isEqualTo(5);
    }

    private TopicPartition startWithTopic() {
        cluster.start(1, 2, 3);
        return client.create("orders", List.of(1, 2, 3));
    }

    private Coordinator find(int broker) {
        var request = FindCoordinatorRequest.builder().coordinatorKeys(List.of(GROUP, "other"));
        return client.call(broker, request.build()).coordinators().get(0);
    }

    private int coordinator() {
        int asked = cluster.running().iterator().next();
        find(asked);
        cluster.simulation.runFor(1000);
        return find(asked).nodeId();
    }

    private ErrorCode commit(int broker, TopicPartition id, long offset) {
        var position = new OffsetCommitRequest.Partition(id.partition(), offset, -1, -1, "");
        var request = OffsetCommitRequest.builder()
                .groupId(GROUP)
                .topics(List.of(new OffsetCommitRequest.Topic(id.topic(), Uuid.ZERO, List.of(position))));
        return client.call(broker, request.build())
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }

    private long committed(int broker, TopicPartition id) {
        var request = OffsetFetchRequest.builder()
                .groupId(GROUP)
                .topics(List.of(new OffsetFetchRequest.Topic(id.topic(), Uuid.ZERO, List.of(id.partition()))));
        return client.call(broker, request.build(), 7)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .committedOffset();
    }

    private List<Short> advertised() {
        return client.call(1, ApiVersionsRequest.DEFAULT, 0).apiKeys().stream()
                .map(ApiVersionsResponse.ApiRange::apiKey)
                .toList();
    }
}
