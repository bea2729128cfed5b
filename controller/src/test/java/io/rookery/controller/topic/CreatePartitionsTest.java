package io.rookery.controller.topic;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CreatePartitionsTest {
    private static final String TOPIC_NODE = "/brokers/topics/orders";

    private final TestCluster cluster = new TestCluster(37);

    private CreatePartitionsResponse.Topic growTo(int count) {
        var request = new CreatePartitionsRequest(
                List.of(new CreatePartitionsRequest.Topic("orders", count, null)), 60_000, false);
        return cluster.resultOf(cluster.controller().createPartitions(request))
                .results()
                .get(0);
    }

    private List<List<Integer>> replicas() {
        return cluster.layout("orders").partitions().values().stream()
                .map(ReplicaAssignment::replicas)
                .toList();
    }

    @Test
    void newPartitionsSpanRacksAndEvenOutTheTopic() {
        cluster.racks = id -> Optional.of("rack" + id % 2);
        cluster.start(1, 2, 3, 4).create(topicRequest("orders", List.of(List.of(1, 2), List.of(2, 1))));

        growTo(4);

        assertThat(replicas()).containsExactlyInAnyOrder(List.of(1, 2), List.of(2, 1), List.of(3, 4), List.of(4, 3));
    }

    @Test
    void answerWaitsUntilASlowBrokerServesThem() {
        cluster.start(1, 2).create("orders", 1, 2);
        cluster.broker(2).replyDelayMillis = 300;

        assertThat(growTo(3).errorCode()).isEqualTo(ErrorCode.NONE);

        assertThat(cluster.broker(2).roles).hasSize(3);
        assertThat(cluster.broker(2).metadata).hasSize(3);
    }

    @Test
    void lostReplyIsStillASuccess() {
        cluster.start(1).create("orders", 1);
        cluster.broker(1).registry.loseNextReply(TOPIC_NODE);

        assertThat(growTo(2).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(replicas()).hasSize(2);
    }

    @Test
    void partitionThatAToolAddedFirstIsNotOverwritten() {
        cluster.start(1).create("orders", 1);
        String rival = cluster.zooKeeper.text(TOPIC_NODE).orElseThrow().replace("[1]", "[1],\"1\":[9]");
        cluster.broker(1).registry.beforeWrite(operations -> {
            if (operations.stream().anyMatch(operation -> operation.path().equals(TOPIC_NODE))) {
                cluster.zooKeeper.put(TOPIC_NODE, rival);
            }
        });

        assertThat(growTo(3).errorMessage()).contains("at the same time");
        assertThat(replicas()).containsExactly(List.of(1), List.of(9));
    }

    @ParameterizedTest
    @CsvSource({"2147483647, at most 100000", "100000, would not fit"})
    void tooManyAreRefused(int count, String reason) {
        cluster.start(1, 2).create("orders", 1, 2);

        var answer = growTo(count);

        assertThat(answer.errorCode()).isEqualTo(ErrorCode.INVALID_PARTITIONS);
        assertThat(answer.errorMessage()).contains(reason);
        assertThat(replicas()).hasSize(1);
    }
}
