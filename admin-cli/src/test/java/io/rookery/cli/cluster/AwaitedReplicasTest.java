package io.rookery.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.embedded.LocalBroker;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AwaitedReplicasTest {
    @Test
    void healthNamesATopicThatAStoppedBrokerHasLeftWithTooFewReplicas(@TempDir Path data) {
        try (var cluster =
                LocalCluster.start(data, 2, LocalCluster.FREE_PORTS, Map.of("rookery.trace.enable", "false"))) {
            Cli cli = Cli.with("--bootstrap-server", cluster.bootstrapServers().split(",")[0]);
            cli.ok("topic create early --partitions 1");
            cli.eventually(
                    "health",
                    health -> assertThat(health.get("partitions").asInt()).isOne());
            LocalBroker second = cluster.brokers().get(1);
            second.end(BrokerServer::close);
            await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
                assertThat(cli.json("broker list").findValuesAsText("controller"))
                        .containsExactly("true", "false");
                assertThat(cli.run("health").output()).contains("Brokers down: 2");
            });

            cli.ok("topic create late --partitions 1");
            cli.ok("topic create chosen --partitions 1 --replication-factor 1");

            Cli.Result result = cli.run("health");
            assertThat(result.exitCode()).isOne();
            assertThat(result.output() + result.errors()).containsPattern("too few replicas.*: late\\.");

            second.start();
            cli.eventually(
                    "health",
                    health -> assertThat(health.get("topics_awaiting_replicas")).isEmpty());
        }
    }
}
