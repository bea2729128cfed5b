package io.rookery.console;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import io.rookery.api.metrics.RequestMetrics;
import io.rookery.console.http.HttpRoutes;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Broker 1 is the controller, and broker 2 leads the topic. */
class MonitoringTest {
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);

    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("offsets.topic.num.partitions", 1)
            .with("auto.leader.rebalance.enable", false)
            // The tests cut links to get stalls and lag that last.
            .with("rookery.handover.enable", false)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(2, 3, 1));
    private final HttpReader controller = new HttpReader(cluster, 1);
    private final HttpReader leader = new HttpReader(cluster, 2);

    @Test
    void trafficIsCountedByTopicUntilTheTopicIsDeleted() {
        ByteBuf batch = TestBatches.at(cluster.simulation.wallMillis(), "a", "b", "c");
        double bytes = batch.readableBytes();
        client.produce(2, orders, ALL, batch);
        client.read(2, orders);
        client.produce(2, orders, 5, "bad acks");
        client.produce(2, new TopicPartition("invented", 0), ALL, "lost");
        client.fetch(2, SimulatedClient.fetchRequest(SimulatedClient.position(orders, 99)));

        assertThat(leader.metrics())
                .containsEntry("rookery_topic_received_records_total{topic=\"orders\"}", 3.0)
                .containsEntry("rookery_topic_received_bytes_total{topic=\"orders\"}", bytes)
                .containsEntry("rookery_topic_sent_bytes_total{topic=\"orders\"}", bytes)
                .containsEntry("rookery_topic_replicated_bytes_total{topic=\"orders\"}", 2 * bytes)
                .containsEntry("rookery_log_size_bytes{topic=\"orders\"}", bytes)
                .containsEntry(
                        "rookery_topic_errors_total{api=\"produce\",error=\"INVALID_REQUIRED_ACKS\",topic=\"orders\"}",
                        1.0)
                .containsEntry(
                        "rookery_topic_errors_total{api=\"fetch\",error=\"OFFSET_OUT_OF_RANGE\",topic=\"orders\"}", 1.0)
                .containsEntry(
                        "rookery_topic_errors_total{api=\"produce\",error=\"UNKNOWN_TOPIC_OR_PARTITION\",topic=\"\"}",
                        1.0);

        client.call(
                1,
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(10_000)
                        .build(),
                5);

        assertThat(leader.metrics().keySet())
                .noneMatch(series -> series.contains("orders") || series.contains("invented"));
    }

    @Test
    void everyRequestIsCountedAndOneInSevenIsTimedToItsAnswer() {
        for (int count = 0; count < 14; count++) {
            client.fetch(1, SimulatedClient.fetchRequest());
        }
        cluster.cutFromPeers(2);
        cluster.newClient().produce(2, orders, ALL, "waits until the ISR shrinks, or the time is up");

        assertThat(controller.metrics())
                .containsEntry("rookery_requests_total{api=\"fetch\"}", 14.0)
                .containsEntry("rookery_request_duration_seconds_count{api=\"fetch\"}", 2.0);
        assertThat(leader.metrics())
                .containsEntry("rookery_request_duration_seconds_bucket{api=\"produce\",le=\"10.0\"}", 0.0)
                .containsEntry("rookery_request_duration_seconds_count{api=\"produce\"}", 1.0)
                .containsEntry(
                        "rookery_topic_errors_total{api=\"produce\",error=\"REQUEST_TIMED_OUT\",topic=\"orders\"}",
                        1.0);
    }

    @Test
    void aLostBrokerShowsUntilItIsBack() throws IOException {
        client.create("lonely", List.of(3));
        client.create("pair", List.of(3, 2));
        assertThat(leader.get("/health/stoppable")).startsWith("503").contains("[pair-0]");
        assertThat(controller.get("/health/stoppable")).startsWith("200");

        cluster.kill(3);
        cluster.awaitIsr(orders, 1, 2);

        assertThat(controller.get("/health/stoppable")).startsWith("503").contains("[orders-0]");
        assertThat(leader.metrics())
                .containsEntry("rookery_under_replicated_partitions", 2.0)
                .containsEntry("rookery_under_min_isr_partitions", 1.0)
                .containsEntry("rookery_isr_shrinks_total", 2.0)
                .containsEntry("rookery_offline_partitions", 0.0)
                .containsEntry("rookery_controller_active", 0.0);
        assertThat(controller.metrics())
                .containsEntry("rookery_offline_partitions", 1.0)
                .containsEntry("rookery_controller_active", 1.0)
                .containsEntry("rookery_leader_elections_total", 1.0)
                .containsEntry("rookery_unclean_leader_elections_total", 0.0);
        assertThat(controller.report().findValuesAsText("condition"))
                .containsExactly("OFFLINE", "UNDER_REPLICATED", "BELOW_MINIMUM");

        cluster.start(3);
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(leader.metrics())
                .containsEntry("rookery_under_replicated_partitions", 0.0)
                .containsEntry("rookery_isr_expansions_total", 2.0);
        assertThat(controller.get("/health/stoppable")).startsWith("200");
    }

    @Test
    void aSecuredBrokersHealthNamesNoTopic() {
        client.create("pair", List.of(3, 2));

        assertThat(new HttpReader(cluster, 2, new HttpRoutes(false)).get("/health/stoppable"))
                .startsWith("503")
                .contains("1 of its partitions")
                .doesNotContain("pair");
    }

    @Test
    void anUncleanElectionIsCounted() {
        TopicPartition risky =
                client.create("risky", List.of(2, 3), "unclean.leader.election.enable=true", "min.insync.replicas=1");
        cluster.stop(3);
        cluster.stop(2);
        cluster.start(3);
        cluster.awaitLeader(risky, 3);

        assertThat(controller.metrics()).containsEntry("rookery_unclean_leader_elections_total", 1.0);
    }

    @Test
    void lagLeavesOutDeletedRecordsAndTheGroupsNameStaysText() throws IOException {
        String group = "a \"quoted\"\nname";
        String series = "rookery_group_lag_records{group=\"a \\\"quoted\\\"\\nname\",partition=\"0\",topic=\"orders\"}";
        IntStream.range(0, 10).forEach(index -> client.produce(2, orders, ALL, "record"));
        int coordinator = commit(group, 3);
        var atCoordinator = new HttpReader(cluster, coordinator);
        var elsewhere = new HttpReader(cluster, coordinator % 3 + 1);

        assertThat(atCoordinator.metrics()).containsEntry(series, 7.0).containsEntry("rookery_group_lag_complete", 1.0);
        assertThat(elsewhere.metrics()).doesNotContainKey(series);
        String missed = series.replace("_lag_", "_missed_");
        assertThat(atCoordinator.metrics()).doesNotContainKey(missed);

        new StorageClient(cluster).trim(2, orders, 8);

        assertThat(atCoordinator.metrics()).containsEntry(series, 2.0).containsEntry(missed, 5.0);
        JsonNode shown = elsewhere.report().at("/groups/0");
        assertThat(shown.get("id").asText()).isEqualTo(group);
        assertThat(shown.at("/topics/0/records").asInt()).isEqualTo(2);
    }

    @Test
    void brokersAreAskedOnlyWhenSomebodyLooksAndOnceForAllWhoDo() {
        RequestMetrics requests =
                cluster.broker(3).console().metrics().counters().requests();
        leader.get("/page/status.json");
        leader.get("/page/status.json");
        cluster.simulation.runFor(60_000);

        assertThat(requests.count(Api.LIST_GROUPS)).isEqualTo(1);
    }

    @Test
    void brokersThatDoNotAnswerAreNamed() throws IOException {
        cluster.cutFromPeers(3);

        JsonNode report = new HttpReader(cluster, 3).report();

        assertThat(report.get("silent")).hasToString("[1,2]");
        assertThat(report.get("moves").isNull()).isTrue();
    }

    @Test
    void aMoveShowsOnEveryBrokerAndIsNoTrouble() throws IOException {
        client.create("moving", List.of(2));
        cluster.cutFromPeers(3);
        var target = new AlterPartitionReassignmentsRequest.Partition(0, List.of(3));
        client.call(
                1,
                new AlterPartitionReassignmentsRequest(
                        60_000,
                        true,
                        List.of(new AlterPartitionReassignmentsRequest.Topic("moving", List.of(target))),
                        0));

        JsonNode report = leader.report();

        assertThat(report.get("moves"))
                .hasToString("[{\"topic\":\"moving\",\"partition\":0,\"adding\":[3],\"removing\":[2]}]");
        assertThat(report.findValuesAsText("condition")).doesNotContain("UNDER_REPLICATED");
        assertThat(leader.metrics()).containsEntry("rookery_under_replicated_partitions", 0.0);
    }

    @Test
    void aBrokerIsAliveThroughoutAndReadyOnlyWhileItIsInTheCluster() {
        var starting = new HttpRoutes(true);
        assertThat(cluster.simulation.resultOf(starting.get("/health/live")).status())
                .isEqualTo(200);
        assertThat(cluster.simulation.resultOf(starting.get("/health/ready")).status())
                .isEqualTo(503);
        assertThat(leader.get("/health/ready")).startsWith("200");

        cluster.session(2).cutOff();
        assertThat(leader.get("/health/ready")).startsWith("503").contains("ZooKeeper");
        assertThat(leader.get("/health/stoppable")).startsWith("503");
        assertThat(leader.metrics()).containsEntry("rookery_zookeeper_connected", 0.0);

        cluster.awaitLeader(orders, 3);
        cluster.heal();
        assertThat(leader.metrics()).containsEntry("rookery_zookeeper_session_expirations_total", 1.0);
        assertThat(leader.get("/health/ready")).startsWith("200");

        leader.site().stopping();
        assertThat(leader.get("/health/ready")).isEqualTo("503 This broker is stopping.");
        assertThat(leader.get("/health/live")).startsWith("200");
    }

    @Test
    void compactionIsCounted() {
        TopicPartition table = client.create("table", List.of(2), "cleanup.policy=compact", "segment.ms=1000");
        for (String record : List.of("a=1", "a=2", "a=3")) {
            client.produce(2, table, ALL, TestBatches.keyed(cluster.simulation.wallMillis(), record));
            cluster.simulation.runFor(20_000);
        }

        Map<String, Double> metrics = leader.metrics();

        assertThat(metrics.get("rookery_cleaner_passes_total")).isPositive();
        assertThat(metrics.get("rookery_cleaner_io_bytes_total")).isPositive();
    }

    /** Returns the coordinator. */
    private int commit(String group, long offset) {
        client.call(1, FindCoordinatorRequest.builder().key(group).build(), 0);
        cluster.awaitIsr(OFFSETS, 1, 2, 3);
        var partition =
                OffsetCommitRequest.Partition.builder().committedOffset(offset).build();
        var request = OffsetCommitRequest.builder()
                .groupId(group)
                .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(partition))));
        client.call(cluster.leader(OFFSETS), request.build(), 8);
        return cluster.leader(OFFSETS);
    }
}
