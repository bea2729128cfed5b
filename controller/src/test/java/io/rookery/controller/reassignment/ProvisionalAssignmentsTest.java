package io.rookery.controller.reassignment;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default replicas and minimum ISR, across changes of controller and beside other software. */
class ProvisionalAssignmentsTest {
    private final TestCluster cluster = new TestCluster(1);

    @BeforeEach
    void setNothing() {
        cluster.defaultFactor = OptionalInt.empty();
    }

    @Test
    void theStoredMinimumIsOneThatTheLeaderIsKnownToKeep() {
        // The earlier release always registers a number.
        cluster.minimumIsrs = id -> id == 2 ? MinimumIsr.of(1) : MinimumIsr.DEFAULT;
        cluster.kafkaBrokers = Set.of(3);
        cluster.start(1, 2, 3);

        cluster.create("unset", 1, 2, 3);
        cluster.create("small", 1, 2);
        cluster.create("earlier", 2, 3, 1);
        cluster.create("kafka", 3, 1, 2);

        assertThat(List.of("unset", "small", "earlier", "kafka"))
                .map(this::storedMinimum)
                .containsExactly(2, 1, 1, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 10, 15, 20, 30, 40, 60, 90})
    void theNextControllerCarriesOnWhereverTheLastOneDied(int tasks) {
        cluster.start(1);
        cluster.create(TestCluster.topicRequest("orders", 1, -1));
        cluster.launch(2);
        cluster.simulation.runTasks(tasks);
        cluster.kill(1);

        cluster.start(1, 3);
        assertThat(assignment().target()).containsExactlyInAnyOrder(1, 2, 3);
        cluster.propose("orders", 1, 2, 3);
        cluster.settle();

        assertThat(assignment().replicas()).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(assignment()).isEqualTo(ReplicaAssignment.of(assignment().replicas()));
    }

    @Test
    void anAssignmentThatKafkaHasRewrittenIsLeftAlone() {
        cluster.start(1);
        Uuid id = cluster.create(TestCluster.topicRequest("orders", 1, -1)).topicId();
        assertThat(assignment().provisional()).isTrue();
        cluster.kill(1);

        cluster.zooKeeper.put(
                "/brokers/topics/orders",
                "{\"version\":3,\"topic_id\":\"%s\",\"partitions\":{\"0\":[1]}}".formatted(id));
        cluster.start(1, 2, 3);

        assertThat(assignment()).isEqualTo(ReplicaAssignment.of(List.of(1)));
    }

    private ReplicaAssignment assignment() {
        return cluster.layout("orders").partitions().get(0);
    }

    private int storedMinimum(String topic) {
        return cluster.state(new TopicPartition(topic, 0))
                .orElseThrow()
                .eligibility()
                .minimumIsr();
    }
}
