package io.rookery.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import io.rookery.cli.client.DescribedPartition;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedCluster.class)
class ClusterCommandsTest {
    @Test
    void brokersAreListedWithOneController(Cli cli) {
        JsonNode brokers = cli.json("broker list");

        assertThat(brokers.findValuesAsText("id")).containsExactly("1", "2", "3", "4");
        assertThat(brokers.findValuesAsText("controller")).containsOnlyOnce("true");
        assertThat(String.join(",", brokers.findValuesAsText("address")))
                .isEqualTo(cli.everyTime().get(1));
        assertThat(brokers.findValues("bytes")).allMatch(JsonNode::isNumber);
    }

    @Test
    void theBrokersOfALocalClusterSyncEveryAcknowledgedWrite(Cli cli) {
        assertThat(cli.ok("config get --broker 1 rookery.flush.before.ack")).contains("always");
    }

    @Test
    void aSoundClusterIsHealthy(Cli cli) {
        cli.eventually("health", health -> assertThat(health.get("problems")).isEmpty());
        assertThat(cli.ok("health")).matches("Healthy: \\d+ partitions? on 4 brokers.\n");
    }

    @ParameterizedTest
    @CsvSource({
        "true,3,0,3,",
        "true,2,1,2,",
        "true,3,0,5,",
        "true,2,0,2,UNDER_REPLICATED",
        "true,1,0,2,BELOW_MINIMUM",
        "false,1,0,1,OFFLINE"
    })
    void aPartitionWithThreeReplicasHasItsWorstAilment(
            boolean led, int inSync, int adding, int minimum, PartitionProblem expected) {
        List<Integer> replicas = List.of(1, 2, 3);
        var partition = new DescribedPartition(
                new TopicPartition("t", 0),
                led ? Optional.of(1) : Optional.empty(),
                replicas,
                replicas.subList(0, inSync));

        assertThat(PartitionProblem.of(partition, adding, minimum)).isEqualTo(Optional.ofNullable(expected));
    }
}
