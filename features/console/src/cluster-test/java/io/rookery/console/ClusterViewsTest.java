package io.rookery.console;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The console is that of broker 1, the controller. */
class ClusterViewsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(6)
            .with(1, "rookery.http.console", "read")
            .with(2, "rookery.http.listener", ":8092")
            .with(3, "rookery.http.listener", "127.0.0.1:8092")
            .with(4, "rookery.http.advertised.url", "https://four.example/console/")
            .with("offsets.topic.num.partitions", 1)
            .with("offsets.topic.replication.factor", 1)
            .with("min.insync.replicas", 1)
            .start(1, 2, 3, 4);
    private final SimulatedClient client = cluster.newClient();
    private final HttpReader page = new HttpReader(cluster, 1);
    private final ConsoleClient console = new ConsoleClient(cluster, 1);

    @Test
    void aPartitionWithoutALeaderLeavesTheOthersFiguresAndIsCounted() throws IOException {
        new ControllerClient(client, 1).create(ControllerClient.topic("orders", "0=1", "1=2"));
        client.produce(1, new TopicPartition("orders", 0), ALL, "a");
        cluster.stop(2);

        JsonNode topic = page.report().at("/topics/0");

        assertThat(topic.findValuesAsText("end")).containsExactly("null", "1", "null");
        assertThat(console.get("topic-sizes").json().at("/0/partitions").asInt())
                .isEqualTo(1);
    }

    @Test
    void groupsWithoutACoordinatorAreKnownToBeMissing() throws IOException {
        client.create(GroupCommits.OFFSETS.topic(), List.of(2));
        GroupCommits.commit(cluster, client, "billing", client.create("orders", List.of(1)), 0);
        assertThat(page.report().findValuesAsText("internal")).containsExactly("true", "false");
        assertThat(page.report().get("offlineCoordinators").asInt()).isZero();

        cluster.stop(2);

        assertThat(page.report().get("groups")).isEmpty();
        assertThat(page.report().get("offlineCoordinators").asInt()).isEqualTo(1);
        assertThat(console.get("group", "group", "billing").toString())
                .startsWith("503")
                .contains("has no leader");
    }

    @Test
    void aBrokerWithoutReplicasStaysListed() throws IOException {
        cluster.stop(4);

        JsonNode gone = page.report().at("/brokers/3");
        assertThat(gone.get("up").asBoolean(true)).isFalse();
        assertThat(gone.get("goneForMillis").asLong()).isBetween(1L, 5000L);

        cluster.start(4);
        assertThat(page.report().at("/brokers/3/goneForMillis").isNull()).isTrue();
    }

    @Test
    void theOtherBrokersPagesAreLinkedWhereABrowserCanReachThem() throws IOException {
        assertThat(page.report().findValuesAsText("page"))
                .containsExactly("null", "//broker-2:8092/", "null", "https://four.example/console/");
    }

    @Test
    void aSilentBrokerIsNamedAndHoldsUpNoViewForLong() {
        cluster.network.cut("broker-1", "broker-3");
        long before = cluster.simulation.monotonicMillis();

        assertThat(console.get("disks").json().get("silent")).hasToString("[3]");
        assertThat(cluster.simulation.monotonicMillis() - before).isLessThan(3000);
    }

    @Test
    void aReassignmentShowsItsProgressAndWhatBlocksIt() {
        TopicPartition orders = client.create("orders", List.of(2, 3));
        client.produce(2, orders, ALL, "x".repeat(1000));
        cluster.stop(3);
        assertThat(console.get("reassignments").json()).isEmpty();
        new ControllerClient(client, 1).move("orders", 0, "2,3,4");
        cluster.awaitIsr(orders, 2, 4);

        JsonNode move = console.get("reassignments").json().get(0);

        assertThat(move.get("totalBytes").asInt())
                .isGreaterThan(1000)
                .isEqualTo(move.get("copiedBytes").asInt());
        assertThat(move.get("obstacle").asText()).startsWith("Broker 3 is down");
        assertThat(console.get("healing").json().at("/healing/losses/0").toString())
                .startsWith("{\"brokerId\":3,\"isGone\":true,\"replicas\":1");
    }
}
