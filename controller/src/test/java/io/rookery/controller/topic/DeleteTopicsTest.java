package io.rookery.controller.topic;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.registry.MemoryZooKeeper;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteTopicsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final TestCluster cluster = new TestCluster(4).start(1, 2, 3);
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;

    private void assertNoTrace() {
        assertThat(List.of("/brokers/topics", "/config/topics", "/admin/delete_topics"))
                .flatMap(zooKeeper::children)
                .isEmpty();
        assertThat(cluster.brokers.values()).allSatisfy(broker -> {
            assertThat(broker.logs).isEmpty();
            assertThat(broker.metadata).isEmpty();
        });
    }

    private DeleteTopicsResponse.Topic delete(@Nullable String name, Uuid id) {
        var request = new DeleteTopicsRequest(List.of(new DeleteTopicsRequest.Topic(name, id)), List.of(), 60_000);
        return cluster.resultOf(cluster.controller().deleteTopics(request, 6))
                .responses()
                .get(0);
    }

    @Test
    void nameIsFreeAsSoonAsTheDeletionIsAnswered() {
        Uuid first = cluster.create(topicRequest("orders", 4, 3)).topicId();
        zooKeeper.put("/brokers/topics/orders/foreign/node", "");
        zooKeeper.put("/brokers/topics/orders/partitions/1/foreign", "");

        assertThat(cluster.delete("orders").errorCode()).isEqualTo(ErrorCode.NONE);

        assertNoTrace();
        assertThat(cluster.broker(2)
                        .received(StopReplicaRequest.class)
                        .get(0)
                        .topicStates()
                        .get(0)
                        .partitionStates())
                .allMatch(stop -> stop.leaderEpoch() == -2);
        assertThat(cluster.create("orders", 1, 2)).isNotEqualTo(first);
        assertThat(cluster.state("orders").leaderEpoch()).isZero();
    }

    @Test
    void nameStaysTakenUntilADeadReplicaIsDeletedUnderAnotherController() {
        Uuid id = cluster.create("orders", 1, 2, 3);
        cluster.kill(3);

        assertThat(cluster.delete("orders").errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.broker(2).metadata).isEmpty();
        assertThat(cluster.broker(2).logs).isEmpty();

        cluster.kill(1);
        cluster.start(1);
        var refused = cluster.create(topicRequest("orders", 1, 1));
        assertThat(refused.errorCode()).isEqualTo(ErrorCode.TOPIC_ALREADY_EXISTS);
        assertThat(refused.errorMessage()).contains("still being deleted");
        assertThat(cluster.delete("orders").errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(delete(null, id).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);

        cluster.start(3);

        assertNoTrace();
        assertThat(cluster.broker(3).received(LeaderAndIsrRequest.class)).isEmpty();
    }

    @Test
    void brokerThatDiesBeforeItAnswersIsAskedAgain() {
        cluster.create("orders", 1, 2, 3);
        cluster.broker(3).replyDelayMillis = 30_000;
        cluster.delete("orders");

        cluster.kill(3);
        assertThat(zooKeeper.children("/brokers/topics")).containsExactly("orders");
        cluster.start(3);

        assertNoTrace();
    }

    @Test
    void refusedDeletionIsTriedAgain() {
        cluster.create("orders", 1, 2);
        cluster.broker(2).faults.put(ORDERS, ErrorCode.UNKNOWN_SERVER_ERROR);
        cluster.delete("orders");
        assertThat(zooKeeper.children("/brokers/topics")).containsExactly("orders");

        cluster.broker(2).faults.clear();
        cluster.simulation.runFor(6_000);

        assertNoTrace();
    }

    @Test
    void nextControllerFinishesAHalfErasedTopic() {
        cluster.create(topicRequest("orders", List.of(List.of(2), List.of(3))));
        cluster.broker(1).registry.beforeWrite(operations -> {
            if (operations.stream().anyMatch(operation -> operation.path().endsWith("/partitions"))) {
                cluster.crash(1).registry.expireSession();
            }
        });

        zooKeeper.put("/admin/delete_topics/orders", "");
        cluster.settle();

        assertThat(cluster.brokers).doesNotContainKey(1);
        assertNoTrace();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/admin/delete_topics", "/brokers/topics/orders/partitions/0/state", "/config/topics"})
    void lostReplyDoesNotStallADeletion(String path) {
        cluster.create("orders", 1, 2);
        cluster.broker(1).registry.loseNextReply(path);

        assertThat(cluster.delete("orders").errorCode()).isEqualTo(ErrorCode.NONE);

        assertNoTrace();
    }

    @Test
    void partitionAddedDuringADeletionIsDeletedToo() {
        Uuid id = cluster.create("orders", 3);
        cluster.kill(3);
        cluster.delete("orders");

        zooKeeper.put("/brokers/topics/orders", "{\"topic_id\":\"" + id + "\",\"partitions\":{\"0\":[3],\"1\":[2]}}");
        cluster.start(3);

        assertNoTrace();
    }

    @Test
    void deletesById() {
        Uuid id = cluster.create("orders", 1);

        assertThat(delete("orders", id).errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(delete(null, id)).isEqualTo(new DeleteTopicsResponse.Topic("orders", id, ErrorCode.NONE, null));
        assertThat(delete(null, id).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(delete("orders", Uuid.ZERO).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void requestWithNoTimeDeletesTheTopicButTimesOut() {
        cluster.create("orders", 1);

        var response = cluster.resultOf(cluster.controller()
                .deleteTopics(new DeleteTopicsRequest(List.of(), List.of("orders", "orders"), 0), 5));
        cluster.settle();

        assertThat(response.responses())
                .extracting(DeleteTopicsResponse.Topic::errorCode)
                .containsOnly(ErrorCode.REQUEST_TIMED_OUT);
        assertNoTrace();
    }

    @Test
    void disabledDeletionIsRefusedAndItsMarksAreDropped() {
        cluster.kill(1, 2, 3);
        cluster.deletionEnabled = false;
        cluster.start(1).create("orders", 1);

        zooKeeper.put("/admin/delete_topics/orders", "");
        cluster.settle();

        assertThat(cluster.delete("orders").errorCode()).isEqualTo(ErrorCode.TOPIC_DELETION_DISABLED);
        assertThat(cluster.resultOf(cluster.controller()
                                .deleteTopics(new DeleteTopicsRequest(List.of(), List.of("orders"), 1), 2))
                        .responses())
                .extracting(DeleteTopicsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.INVALID_REQUEST);
        assertThat(zooKeeper.children("/admin/delete_topics")).isEmpty();
        assertThat(cluster.broker(1).logs).containsOnlyKeys(ORDERS);
    }

    @Test
    void markWithoutATopicIsDropped() {
        zooKeeper.put("/admin/delete_topics/ghost", "");
        cluster.settle();

        assertNoTrace();
    }

    @Test
    void topicRemovedByHandLeavesTheMetadataButKeepsItsLogs() {
        cluster.create("orders", 2);

        zooKeeper.delete("/brokers/topics/orders");
        cluster.settle();

        assertThat(cluster.broker(2).metadata).isEmpty();
        assertThat(cluster.broker(2).logs).containsOnlyKeys(ORDERS);
    }
}
