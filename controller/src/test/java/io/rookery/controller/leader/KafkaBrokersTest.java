package io.rookery.controller.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Kafka's brokers neither say how they ended nor name their followers' epochs. */
class KafkaBrokersTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final TestCluster cluster = new TestCluster(1);

    @BeforeEach
    void start() {
        cluster.kafkaBrokers = Set.of(2, 3);
        cluster.start(1, 2, 3).create("orders", 2, 3);
    }

    @Test
    void followersReturnVoidsWhatItsKafkaLeaderKnewOfIt() {
        cluster.kill(3);
        PartitionState before = cluster.state("orders");

        cluster.start(3);

        assertThat(cluster.state("orders").leaderEpoch()).isEqualTo(before.leaderEpoch() + 1);
        assertThat(cluster.state("orders").isr()).isEqualTo(List.of(2));
    }

    @Test
    void everyRestartCountsAsACrashAndTheLongestLogLeads() {
        cluster.kill(1, 2, 3);

        cluster.start(2);
        assertThat(cluster.state("orders").hasLeader()).isFalse();

        cluster.start(3);
        assertThat(cluster.state("orders").leader()).isEqualTo(3);
        assertThat(cluster.state(ORDERS).orElseThrow().eligibility().holders())
                .isEqualTo(Map.of(3, cluster.broker(3).epoch()));
    }
}
