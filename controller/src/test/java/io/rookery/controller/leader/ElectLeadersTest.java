package io.rookery.controller.leader;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.controller.context.ControllerConfig;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ElectLeadersRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Elections that no failure forces: by request, by znode and by the clock. */
class ElectLeadersTest {
    private static final String TRIGGER = "/admin/preferred_replica_election";

    private final TestCluster cluster = new TestCluster(43);

    /** Broker 3 is the first replica of partition 0, and 2 leads it. Of the other partitions, 3 is both. */
    private void displaceOneOf(int partitions) {
        cluster.start(1, 2, 3);
        cluster.create(topicRequest(
                "orders",
                IntStream.range(0, partitions)
                        .mapToObj(index -> index == 0 ? List.of(2, 3) : List.of(3, 2))
                        .toList()));
        cluster.reassign("orders", List.of(3, 2));
    }

    private ErrorCode elect(int type) {
        var request = new ElectLeadersRequest(
                (byte) type, List.of(new ElectLeadersRequest.Topic("orders", List.of(0))), 60_000);
        return cluster.resultOf(cluster.controller().electLeaders(request, List::of))
                .replicaElectionResults()
                .get(0)
                .partitionResult()
                .get(0)
                .errorCode();
    }

    private int leader() {
        return cluster.state("orders").leader();
    }

    @Test
    void answerWaitsUntilTheNewLeaderKnows() {
        displaceOneOf(1);
        cluster.broker(3).replyDelayMillis = 300;

        assertThat(elect(0)).isEqualTo(ErrorCode.NONE);

        assertThat(cluster.broker(3).roles.get(new TopicPartition("orders", 0)).leader())
                .isEqualTo(3);
        assertThat(cluster.state("orders").isr()).containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void firstReplicaMustBeInSync() {
        displaceOneOf(1);
        cluster.propose("orders", 2);

        assertThat(elect(0)).isEqualTo(ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE);
        assertThat(leader()).isEqualTo(2);
    }

    @Test
    void uncleanElectionOverrulesTheTopicsSetting() {
        displaceOneOf(1);
        cluster.propose("orders", 2);
        cluster.kill(2);
        assertThat(leader()).isEqualTo(-1);

        assertThat(elect(1)).isEqualTo(ErrorCode.NONE);

        assertThat(cluster.state("orders").isr()).containsExactly(3);
        assertThat(cluster.broker(3).roles.get(new TopicPartition("orders", 0)).leaderRecoveryState())
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void znodeIsObeyedAndRemoved(boolean betweenControllers) {
        displaceOneOf(1);
        Runnable failover = betweenControllers ? cluster.crash(1).registry::expireSession : () -> {};

        cluster.zooKeeper.put(
                TRIGGER,
                "{\"version\":1,\"partitions\":[{\"topic\":\"absent\",\"partition\":0},{\"topic\":\"orders\",\"partition\":0}]}");
        failover.run();
        cluster.settle();

        assertThat(leader()).isEqualTo(3);
        assertThat(cluster.zooKeeper.text(TRIGGER)).isEmpty();
    }

    @ParameterizedTest(name = "1 of {0} lost: broker {1} leads")
    @CsvSource({"9, 3", "10, 2"})
    void leadReturnsOnlyAboveTheToleratedShare(int partitions, int expected) {
        cluster.leaderBalance = Optional.of(ControllerConfig.LeaderBalance.builder()
                .checkIntervalMillis(60_000)
                .toleratedPercentage(10)
                .build());
        displaceOneOf(partitions);

        cluster.simulation.runFor(5_000);

        assertThat(leader()).isEqualTo(expected);
    }

    @Test
    void checksRepeatAtTheirInterval() {
        cluster.leaderBalance = Optional.of(ControllerConfig.LeaderBalance.builder()
                .checkIntervalMillis(60_000)
                .toleratedPercentage(10)
                .build());
        displaceOneOf(1);
        cluster.simulation.runFor(5_000);
        cluster.reassign("orders", List.of(2, 3));

        cluster.simulation.runFor(50_000);
        assertThat(leader()).isEqualTo(3);

        cluster.simulation.runFor(10_000);
        assertThat(leader()).isEqualTo(2);
    }

    @Test
    void leadStaysIfTheReturnIsOff() {
        displaceOneOf(1);

        cluster.simulation.runFor(600_000);

        assertThat(leader()).isEqualTo(2);
    }
}
