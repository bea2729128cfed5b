package io.rookery.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.ShareGroupDescribeRequest;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.registry.ZnodePaths;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Share groups on whole brokers. */
class ShareGroupsTest {
    private static final String GROUP = "workers";
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);
    private static final ShareGroupHeartbeatRequest JOIN =
            new ShareGroupHeartbeatRequest(GROUP, "a", 0, null, List.of("jobs"));

    @Test
    void aMemberKeepsItsEpochAndItsPartitionsThroughTheDeathOfItsCoordinator() {
        var cluster =
                new SimulatedCluster(1).with("offsets.topic.num.partitions", 1).start(1, 2, 3);
        SimulatedClient client = prepare(cluster, cluster.newClient(), List.of(1, 2, 3));
        int first = cluster.leader(OFFSETS);
        new ConfigClient(cluster).alter(first % 3 + 1, "edit group workers set:share.heartbeat.interval.ms=7000");
        ShareGroupHeartbeatRequest next = joinUntilAssigned(cluster, client, first);

        cluster.kill(first);
        cluster.runUntil(() -> cluster.leader(OFFSETS) != first);
        cluster.simulation.runFor(1000);

        assertThat(client.call(cluster.leader(OFFSETS), next))
                .isEqualTo(
                        new ShareGroupHeartbeatResponse(0, ErrorCode.NONE, null, "a", next.memberEpoch(), 7000, null));
    }

    @Test
    void aShareGroupIsCountedAndShownWithItsLag() throws IOException {
        var cluster =
                new SimulatedCluster(1).with("offsets.topic.num.partitions", 1).start(1, 2, 3);
        SimulatedClient client = prepare(cluster, cluster.newClient(), List.of(1, 2, 3));
        joinUntilAssigned(cluster, client, cluster.leader(OFFSETS));
        client.produce(1, new TopicPartition("jobs", 0), SimulatedClient.ALL, "job");
        var http = new HttpReader(cluster, cluster.leader(OFFSETS));

        assertThat(http.metrics())
                .containsEntry("rookery_share_groups", 1.0)
                .containsEntry("rookery_share_group_members", 1.0)
                .containsEntry("rookery_group_lag_complete", 1.0)
                .containsEntry("rookery_group_lag_records{group=\"workers\",partition=\"0\",topic=\"jobs\"}", 1.0);
        assertThat(http.report().at("/groups/0/topics/0/records").asLong()).isEqualTo(1);
        assertThat(http.report().at("/groups/0/share").asBoolean()).isTrue();
    }

    @Test
    void joiningAndDescribingNeedRightsOnTheGroupAndOnItsTopics() {
        var guarded = new GuardedCluster().start(1);
        prepare(guarded.cluster, guarded.operator, List.of(1));
        joinUntilAssigned(guarded.cluster, guarded.operator, 1);
        var describe = new ShareGroupDescribeRequest(List.of(GROUP), true);
        assertThat(guarded.guest.call(1, JOIN).errorCode()).isEqualTo(ErrorCode.GROUP_AUTHORIZATION_FAILED);

        guarded.add("ALLOW READ GROUP workers", "ALLOW DESCRIBE_CONFIGS GROUP workers");
        assertThat(guarded.guest.call(1, JOIN).errorCode()).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        ShareGroupDescribeResponse.Group hidden =
                guarded.guest.call(1, describe).groups().get(0);
        assertThat(hidden.errorCode()).isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(hidden.members()).isEmpty();

        guarded.add("ALLOW DESCRIBE TOPIC jobs");
        assertThat(guarded.guest.call(1, JOIN).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(guarded.guest.call(1, describe).groups().get(0).authorizedOperations())
                .isEqualTo(
                        AclOperation.READ.bits() | AclOperation.DESCRIBE.bits() | AclOperation.DESCRIBE_CONFIGS.bits());
    }

    @Test
    void nothingOfThisIsAdvertisedWhileTheSwitchIsOff() {
        var cluster = new SimulatedCluster(1).start(1);
        SimulatedClient client = cluster.newClient();
        List<Short> keys = Stream.of(Api.SHARE_GROUP_HEARTBEAT, Api.SHARE_GROUP_DESCRIBE, Api.LIST_CONFIG_RESOURCES)
                .map(Api::key)
                .toList();
        assertThat(client.call(1, ApiVersionsRequest.DEFAULT, 0).apiKeys())
                .map(ApiVersionsResponse.ApiRange::apiKey)
                .containsAll(keys);

        cluster.zooKeeper.put(ZnodePaths.FEATURE_SWITCH, "{\"version\":1,\"enabled\":false,\"epoch\":2}");
        cluster.simulation.runFor(100);

        assertThat(client.call(1, ApiVersionsRequest.DEFAULT, 0).apiKeys())
                .map(ApiVersionsResponse.ApiRange::apiKey)
                .doesNotContainAnyElementsOf(keys);
        assertThat(new ConfigClient(cluster)
                        .outcome(1, "edit group workers set:share.auto.offset.reset=earliest")
                        .message())
                .contains("rookery takeover finish");
    }

    private static SimulatedClient prepare(SimulatedCluster cluster, SimulatedClient client, List<Integer> replicas) {
        client.create("jobs", replicas);
        client.call(1, FindCoordinatorRequest.builder().key(GROUP).build(), 0);
        cluster.simulation.runFor(1000);
        return client;
    }

    /** Returns the member's next heartbeat. */
    private static ShareGroupHeartbeatRequest joinUntilAssigned(
            SimulatedCluster cluster, SimulatedClient client, int coordinator) {
        for (int attempt = 0; attempt < 20; attempt++) {
            ShareGroupHeartbeatResponse response = client.call(coordinator, JOIN);
            assertThat(response.errorCode()).isEqualTo(ErrorCode.NONE);
            if (!response.assignment().topicPartitions().isEmpty()) {
                return new ShareGroupHeartbeatRequest(GROUP, "a", response.memberEpoch(), null, null);
            }
            cluster.simulation.runFor(response.heartbeatIntervalMs());
        }
        throw new AssertionError("The member got no partition");
    }
}
