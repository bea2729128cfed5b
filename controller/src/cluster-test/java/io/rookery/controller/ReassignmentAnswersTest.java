package io.rookery.controller;

import static io.rookery.simulator.ControllerClient.PREFERRED;
import static io.rookery.simulator.ControllerClient.UNCLEAN;
import static io.rookery.simulator.ControllerClient.growth;
import static io.rookery.simulator.ControllerClient.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Moves and elections. Unless a test says otherwise, it expects what Kafka 3.9 answers. */
class ReassignmentAnswersTest {
    private final SimulatedCluster cluster =
            new SimulatedCluster(45).with("auto.leader.rebalance.enable", false).start(1, 2, 3, 4);
    private final ControllerClient admin = new ControllerClient(cluster.newClient(), 1);

    private void createThenStopBroker4(String placement) {
        admin.create(topic("orders", placement));
        cluster.stop(4);
        cluster.simulation.runFor(1_000);
    }

    private String afterMoveTo(String... targets) {
        assertThat(admin.move("orders", 0, targets)).isEqualTo("NONE");
        cluster.simulation.runFor(3_000);
        return admin.describe("orders");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "orders | 0 | '' | INVALID_REPLICA_ASSIGNMENT",
                "orders | 0 | 1,1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 0 | -1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 0 | 99 | INVALID_REPLICA_ASSIGNMENT",
                "absent | 0 | 99 | INVALID_REPLICA_ASSIGNMENT",
                "absent | 0 | 1 | UNKNOWN_TOPIC_OR_PARTITION",
                "orders | 7 | 1 | UNKNOWN_TOPIC_OR_PARTITION",
                "orders | -1 | 1 | UNKNOWN_TOPIC_OR_PARTITION",
                "orders | 0 | 1,2 | NONE"
            })
    void targets(String topic, int partition, String target, String expected) {
        admin.create(topic("orders", "0=1,2"));

        assertThat(admin.move(topic, partition, target)).isEqualTo(expected);
    }

    @Test
    void movesThatEnd() {
        admin.create(topic("orders", "0=1,2"));

        assertThat(afterMoveTo("99", "2,1")).isEqualTo("1 of [2, 1]");
        admin.elect(PREFERRED, null);
        assertThat(afterMoveTo("3,1")).isEqualTo("3 of [3, 1]");
        assertThat(afterMoveTo("2,3,1")).isEqualTo("3 of [2, 3, 1]");
        assertThat(afterMoveTo("1")).isEqualTo("1 of [1]");
        assertThat(List.of(admin.cancel("orders"), admin.cancel("absent"))).containsOnly("NO_REASSIGNMENT_IN_PROGRESS");
        assertThat(List.of(admin.moves(null), admin.moves("orders", 0), admin.moves("absent", 0)))
                .containsOnly("");
    }

    @Test
    void moveThatWaitsForADeadBroker() {
        createThenStopBroker4("0=1,4");

        assertThat(afterMoveTo("2,4")).isEqualTo("1 of [2, 4, 1]");
        assertThat(admin.moves("orders", 0, 0, 5)).isEqualTo("orders-0 [2, 4, 1] +[2] -[1]");
        assertThat(admin.moves("orders")).isEmpty();
        assertThat(admin.grow(growth("orders", 1))).isEqualTo("REASSIGNMENT_IN_PROGRESS");
        afterMoveTo("4,3");
        assertThat(admin.moves(null)).isEqualTo("orders-0 [4, 3, 1] +[3] -[1]");
        assertThat(admin.cancel("orders")).isEqualTo("NONE");
        // Kafka would delete the copy on broker 3 at once, and leave one where the minimum ISR is two.
        assertThat(admin.describe("orders")).isEqualTo("1 of [4, 1, 3]");
        assertThat(afterMoveTo("1,4")).isEqualTo("1 of [1, 4, 3]");
        assertThat(afterMoveTo("1,2")).isEqualTo("1 of [1, 2]");
        assertThat(admin.move("orders", 0, "4")).isEqualTo("INVALID_REPLICA_ASSIGNMENT");
    }

    @Test
    void electionsInAHealthyCluster() {
        admin.create(topic("orders", "0=1,2", "1=2,1"));
        admin.move("orders", 0, "2,1");

        assertThat(admin.elect(UNCLEAN, "orders", 0)).isEqualTo("ELECTION_NOT_NEEDED");
        assertThat(admin.elect(PREFERRED, null)).isEqualTo("NONE");
        assertThat(admin.elect(PREFERRED, null)).isEmpty();
        assertThat(admin.elect(PREFERRED, "orders", 0, 0, 7))
                .isEqualTo("ELECTION_NOT_NEEDED UNKNOWN_TOPIC_OR_PARTITION");
        admin.move("orders", 0, "1,2");
        assertThat(admin.withoutWaiting().elect(PREFERRED, "orders", 0)).isEqualTo("REQUEST_TIMED_OUT");
    }

    @Test
    void electionsForAnOfflinePartition() {
        admin.create(topic("nowhere", "0=99"));
        createThenStopBroker4("0=4");

        assertThat(admin.elect(PREFERRED, null)).isEqualTo("PREFERRED_LEADER_NOT_AVAILABLE");
        assertThat(admin.elect(UNCLEAN, null)).isEqualTo("ELIGIBLE_LEADERS_NOT_AVAILABLE");
        assertThat(afterMoveTo("2")).isEqualTo("-1 of [2, 4]");
        assertThat(admin.elect(UNCLEAN, "orders", 0)).isEqualTo("NONE");
    }

    @Test
    void topicThatIsBeingDeleted() {
        createThenStopBroker4("0=1,4");
        admin.delete("orders");

        assertThat(admin.move("orders", 0, "1")).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(admin.cancel("orders")).isEqualTo("NO_REASSIGNMENT_IN_PROGRESS");
        assertThat(admin.elect(PREFERRED, "orders", 0)).isEqualTo("INVALID_TOPIC_EXCEPTION");
    }

    @Test
    void brokerThatIsNotTheController() {
        admin.create(topic("orders", 2, 1));

        assertThat(List.of(admin.at(2).move("orders", 0, "1"), admin.at(2).moves(null)))
                .containsOnly("NOT_CONTROLLER");
        assertThat(admin.at(2).elect(PREFERRED, null)).isEqualTo("NOT_CONTROLLER NOT_CONTROLLER");
    }

    /** Kafka never answers these elections, and fails the move and the unknown type with UNKNOWN_SERVER_ERROR. */
    @Test
    void partitionThatNeverHadALeaderCanBeRescued() {
        admin.create(topic("orders", "0=99"));

        assertThat(admin.elect(UNCLEAN, "orders", 0)).isEqualTo("ELIGIBLE_LEADERS_NOT_AVAILABLE");
        assertThat(admin.elect(PREFERRED, "orders", 0)).isEqualTo("PREFERRED_LEADER_NOT_AVAILABLE");
        assertThat(admin.elect(5, "orders", 0)).isEqualTo("INVALID_REQUEST");
        assertThat(afterMoveTo("1")).isEqualTo("1 of [1]");
    }

    /** Kafka goes on listing it. */
    @Test
    void moveEndsWithItsTopic() {
        createThenStopBroker4("0=1,4");
        afterMoveTo("4,2");

        assertThat(admin.delete("orders")).isEqualTo("NONE");

        assertThat(admin.moves(null)).isEmpty();
    }
}
