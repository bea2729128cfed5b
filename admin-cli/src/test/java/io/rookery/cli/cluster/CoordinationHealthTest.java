package io.rookery.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Node;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoordinationHealthTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @Test
    void healthFailsWithoutAControllerAndWithoutZooKeeper(@TempDir Path data) throws Exception {
        EmbeddedZooKeeper zooKeeper = EmbeddedZooKeeper.start(data.resolve("zookeeper"));
        var settings = Map.of("zookeeper.connect", zooKeeper.connectString());
        try (var cluster = LocalCluster.start(data.resolve("cluster"), 1, LocalCluster.FREE_PORTS, settings)) {
            Cli cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
            try (zooKeeper;
                    var client = new ZooKeeper(zooKeeper.connectString(), 30_000, event -> {})) {
                cli.createTopic("orders --partitions 1");
                assertThat(cli.json("health").get("coordination_problems")).isEmpty();

                client.setACL("/controller_epoch", ZooDefs.Ids.READ_ACL_UNSAFE, -1);
                client.delete("/controller", -1);

                JsonNode health = awaitFailure(cli, "has failed as the controller");
                assertThat(health.get("healthy").asBoolean()).isFalse();
                assertThat(health.at("/coordination_problems/0").asText()).startsWith("There is no controller");
                assertThat(health.at("/controller_faults/0").asText()).startsWith("Broker 1 has failed");
            }

            awaitFailure(cli, "Brokers with no connection to ZooKeeper: 1.");
            assertThat(cli.run("health").output()).contains("Not healthy", "no connection to ZooKeeper");
        }
    }

    @Test
    void aFaultIsOnlyToldOnceAnotherControllerWorks() {
        var health = of(
                new Coordination(true, true, null, 2, false, "NOAUTH"),
                new Coordination(true, true, null, 2, true, null));

        assertThat(health.isSound()).isTrue();
        assertThat(health.faults()).containsExactly("Broker 1 has failed as the controller: NOAUTH.");
    }

    @Test
    void aControllerThatIsSilentOrNotAtWorkIsAProblem() {
        var follower = new Coordination(true, true, null, 2, false, null);

        assertThat(of(follower).describe()).contains("broker 2, does not answer");
        assertThat(of(follower, follower).describe()).contains("is not working");
    }

    @Test
    void aBrokerThatRefusesItsZooKeeperGivesTheReason() {
        assertThat(of(new Coordination(true, false, "It is empty", 1, true, null))
                        .problems())
                .contains("Brokers that refuse their ZooKeeper: 1. It is empty.");
    }

    @Test
    void theMetadataDecidesWhereNoBrokerTells() {
        assertThat(of(Coordination.DEFAULT).isSound()).isTrue();
        assertThat(CoordinationHealth.of(Map.of(), false).isSound()).isFalse();
    }

    private static JsonNode awaitFailure(Cli cli, String text) throws IOException {
        Cli.Result result = await().atMost(PATIENCE)
                .until(
                        () -> cli.run("health --json"),
                        health -> health.exitCode() == 1 && health.output().contains(text));
        return new ObjectMapper().readTree(result.output());
    }

    /** The answers of brokers 1, 2 and so on. */
    private static CoordinationHealth of(Coordination... told) {
        Map<Node, DescribeLogDirsResponse> answers = new HashMap<>();
        for (Coordination state : told) {
            answers.put(
                    new Node(answers.size() + 1, "127.0.0.1", 0),
                    DescribeLogDirsResponse.builder().coordination(state).build());
        }
        return CoordinationHealth.of(answers, true);
    }
}
