package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.Replica;
import io.rookery.settings.TopicSettings;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SampleFeatureSettings;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldLogsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(6)
            .with("log.retention.check.interval.ms", 500)
            .with("log.initial.task.delay.ms", 0)
            .with("log.cleaner.backoff.ms", 500)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private TopicPartition orders;

    @Test
    void everyReplicaKeepsWhatIsHeldAlsoAfterARestart() {
        fill("retention.ms=1");
        cluster.stop(3);
        cluster.start(3);
        cluster.awaitIsr(orders, 1, 2, 3);
        assertEveryLogIs("012345");

        replica(1).release("audit", 4, replica(1).term().epoch());
        assertEveryLogIs("45");

        new ConfigClient(cluster).alter(2, "edit topic orders delete:rookery.sample.audit.note");
        assertEveryLogIs("");
    }

    @Test
    void followersOfAnIdlePartitionCompactAsFarAsTheLeaderHasReleased() {
        fill("cleanup.policy=compact");
        assertEveryLogIs("012345");

        replica(2).release("audit", 6, 0);
        replica(1).release("audit", 6, 1);
        assertEveryLogIs("012345");

        replica(1).release("audit", 2, 0);
        assertEveryLogIs("12345");
    }

    @Test
    void aModuleHearsOfEachReplicasSettings() {
        List<Set<String>> heard = new ArrayList<>();
        cluster.metrics(2)
                .replicas()
                .onPolicy(replica -> heard.add(replica.policy()
                        .settings(TopicSettings.class)
                        .members(SampleFeatureSettings.NOTE)
                        .keySet()));

        fill("retention.ms=1");
        new ConfigClient(cluster).alter(1, "edit topic orders set:rookery.sample.more.note=y");
        cluster.simulation.runFor(100);

        assertThat(heard).containsExactly(Set.of("audit"), Set.of("audit", "more"));
    }

    /** Two records fill a segment. */
    private void fill(String cleanup) {
        orders = client.create("orders", List.of(1, 2, 3), cleanup, "segment.bytes=160", "rookery.sample.audit.note=x");
        for (int index = 0; index < 6; index++) {
            client.produce(1, orders, ALL, TestBatches.keyed(cluster.simulation.wallMillis(), "k=" + index));
        }
    }

    private Replica replica(int broker) {
        return cluster.metrics(broker).replicas().get(orders);
    }

    private void assertEveryLogIs(String values) {
        cluster.simulation.runFor(3000);
        assertThat(Stream.of(1, 2, 3).map(broker -> String.join("", cluster.logOn(broker, orders))))
                .containsOnly(values);
    }
}
