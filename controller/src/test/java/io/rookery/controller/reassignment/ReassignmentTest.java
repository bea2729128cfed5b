package io.rookery.controller.reassignment;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 1 is the controller, and "orders" starts on 2 and 3. The fake brokers catch up only when a test says so. */
class ReassignmentTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final String TOPIC_NODE = "/brokers/topics/orders";
    private static final String TRIGGER = "/admin/reassign_partitions";

    private final TestCluster cluster = new TestCluster(16).start(1, 2, 3, 4, 5);
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;

    @BeforeEach
    void createTopic() {
        cluster.create("orders", 2, 3);
    }

    private void reassign(Integer... target) {
        assertThat(cluster.reassign("orders", List.of(target)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private void catchUp(Integer... isr) {
        assertThat(cluster.propose("orders", isr).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.settle();
    }

    private ReplicaAssignment stored() {
        return cluster.layout("orders").partitions().get(0);
    }

    /** ZooKeeper, the brokers' roles, their logs and their metadata all agree. */
    private void assertOn(int leader, Integer... replicas) {
        assertThat(stored().replicas()).containsExactly(replicas);
        assertThat(cluster.state("orders").leader()).isEqualTo(leader);
        assertThat(cluster.state("orders").isr()).isSubsetOf(replicas);
        assertThat(cluster.brokers.values()).allSatisfy(broker -> {
            boolean hosts = List.of(replicas).contains(broker.id);
            assertThat(broker.metadata.get(ORDERS).replicas()).containsExactly(replicas);
            assertThat(broker.logs.containsKey(ORDERS))
                    .as("a log on %d", broker.id)
                    .isEqualTo(hosts);
            if (hosts) {
                assertThat(broker.roles.get(ORDERS).leader()).isEqualTo(leader);
                assertThat(broker.roles.get(ORDERS).replicas()).containsExactlyInAnyOrder(replicas);
            }
        });
    }

    private void trigger(String... entries) {
        zooKeeper.put(TRIGGER, triggerOf(entries));
        cluster.settle();
    }

    private static String triggerOf(String... entries) {
        return "{\"version\":1,\"partitions\":[" + String.join(",", entries) + "]}";
    }

    private static String entry(String topic, String replicas) {
        return "{\"topic\":\"%s\",\"partition\":0,\"replicas\":[%s]}".formatted(topic, replicas);
    }

    @Test
    void oldReplicasStayUntilTheWholeTargetIsInSync() {
        reassign(4, 5);
        assertThat(stored()).isEqualTo(new ReplicaAssignment(List.of(4, 5, 2, 3), List.of(4, 5), List.of(2, 3)));

        catchUp(2, 3, 5);
        assertOn(2, 4, 5, 2, 3);

        cluster.forgetRequests();
        catchUp(2, 3, 5, 4);
        assertOn(4, 4, 5);
        assertThat(stored().isReassigning()).isFalse();
        assertThat(cluster.broker(2).received(LeaderAndIsrRequest.class)).isEmpty();
        assertThat(cluster.broker(2)
                        .received(StopReplicaRequest.class)
                        .get(0)
                        .topicStates()
                        .get(0)
                        .partitionStates())
                .containsExactly(new StopReplicaRequest.Partition(
                        0, cluster.state("orders").leaderEpoch(), true));
    }

    @Test
    void leaderThatIsInTheTargetKeepsLeading() {
        reassign(4, 3, 2);
        catchUp(2, 3, 4);

        assertOn(2, 4, 3, 2);
    }

    @Test
    void fewerReplicasNeedNoWait() {
        reassign(3);

        assertOn(3, 3);
    }

    @Test
    void newOrderAndRepeatedTargetLeaveTheStateAlone() {
        reassign(3, 2);
        assertOn(2, 3, 2);
        assertThat(cluster.state("orders").partitionEpoch()).isZero();

        reassign(4, 2);
        reassign(4, 2);
        assertThat(cluster.state("orders").partitionEpoch()).isOne();
    }

    @Test
    void newTargetDropsWhatOnlyTheOldOneNeeded() {
        reassign(4, 1);
        catchUp(2, 3, 4);

        reassign(5, 1);

        assertOn(2, 5, 1, 2, 3);
        assertThat(stored().origin()).containsExactly(2, 3);
    }

    @Test
    void cancellationTakesTheLeadBackFromANewReplica() {
        reassign(4, 5);
        catchUp(2, 3, 4);
        cluster.kill(2);
        assertThat(cluster.state("orders").leader()).isEqualTo(4);

        cluster.reassign("orders", null);

        assertOn(3, 2, 3);
    }

    @Test
    void lastCopyInSyncOutlastsCancellationsAndNewTargets() {
        reassign(4, 5);
        catchUp(2, 3, 4);
        cluster.kill(2, 3);

        reassign(1);
        assertThat(stored()).isEqualTo(new ReplicaAssignment(List.of(1, 2, 3, 4), List.of(1, 4), List.of(2, 3, 4)));
        assertThat(cluster.reassign("orders", null).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.reassign("orders", null).errorCode()).isEqualTo(ErrorCode.NONE);
        assertOn(4, 2, 3, 4);
        assertThat(stored().target()).containsExactly(2, 3);

        reassign(4);
        assertOn(4, 4);
    }

    @Test
    void reassignmentOfAnOfflinePartitionWaitsForALeader() {
        cluster.kill(2, 3);
        var survivor = cluster.state("orders").isr().get(0);

        reassign(survivor);
        assertThat(stored().isReassigning()).isTrue();

        cluster.start(survivor);
        assertOn(survivor, survivor);
    }

    @Test
    void brokerThatIsShuttingDownGetsNoReplica() {
        cluster.shutDown(4);

        assertThat(cluster.reassign("orders", List.of(4)).errorMessage()).contains("[4] are not running");
    }

    @Test
    void deletionTakesTheOldAndTheNewReplicas() {
        trigger(entry("orders", "4,5"));

        cluster.delete("orders");
        cluster.settle();

        assertThat(zooKeeper.text(TOPIC_NODE)).isEmpty();
        assertThat(zooKeeper.text(TRIGGER)).isEmpty();
        assertThat(cluster.brokers.values())
                .allSatisfy(broker -> assertThat(broker.logs).isEmpty());
    }

    @Test
    void reassignmentThatAKafkaControllerOnlyStoredIsResumed() {
        String node = zooKeeper.text(TOPIC_NODE).orElseThrow();
        var dying = cluster.crash(1);
        zooKeeper.put(
                TOPIC_NODE,
                node.replace("[2,3]", "[4,3,2]")
                        .replace("\"adding_replicas\":{}", "\"adding_replicas\":{\"0\":[4]}")
                        .replace("\"removing_replicas\":{}", "\"removing_replicas\":{\"0\":[2]}"));

        dying.registry.expireSession();
        cluster.settle();
        assertOn(2, 4, 3, 2);

        catchUp(2, 3, 4);
        assertOn(4, 4, 3);
    }

    @Test
    void partitionThatIsAddedDuringTheWriteIsKept() {
        var raced = new AtomicBoolean();
        cluster.broker(1).registry.beforeWrite(operations -> {
            if (operations.stream().anyMatch(operation -> operation.path().equals(TOPIC_NODE))
                    && !raced.getAndSet(true)) {
                zooKeeper.put(
                        TOPIC_NODE, zooKeeper.text(TOPIC_NODE).orElseThrow().replace("[2,3]", "[2,3],\"1\":[5,1]"));
            }
        });

        reassign(4, 3);

        assertThat(stored().target()).containsExactly(4, 3);
        assertThat(cluster.layout("orders").partitions().get(1).replicas()).containsExactly(5, 1);
    }

    @Test
    void lostReplyRaisesTheEpochOnce() {
        cluster.broker(1).registry.loseNextReply(TOPIC_NODE);

        reassign(4, 3);

        assertOn(2, 4, 3, 2);
        assertThat(cluster.state("orders").leaderEpoch()).isOne();
    }

    @Test
    void thousandsOfPartitionsShareTheirWritesAndRequests() {
        int count = 3_000;
        Uuid id = cluster.create(topicRequest("wide", Collections.nCopies(count, List.of(2, 3))))
                .topicId();
        var writes = new AtomicInteger();
        cluster.broker(1).registry.beforeWrite(operations -> writes.incrementAndGet());
        cluster.forgetRequests();

        reassignAll("wide", count, List.of(4, 3));
        var proposals = IntStream.range(0, count)
                .mapToObj(index -> AlterPartitionRequest.Partition.builder()
                        .partitionIndex(index)
                        .leaderEpoch(1)
                        .partitionEpoch(1)
                        .newIsr(List.of(2, 3, 4))
                        .build())
                .toList();
        cluster.controller()
                .alterPartition(
                        new AlterPartitionRequest(
                                2,
                                cluster.broker(2).epoch(),
                                List.of(new AlterPartitionRequest.Topic("", id, proposals)),
                                null,
                                false,
                                0),
                        2);
        cluster.settle();

        assertThat(cluster.layout("wide").partitions().values())
                .hasSize(count)
                .containsOnly(ReplicaAssignment.of(List.of(4, 3)));
        assertThat(writes).hasValueLessThan(20);
        assertThat(cluster.broker(4).received(LeaderAndIsrRequest.class)).hasSize(2);
        assertThat(cluster.broker(2).received(StopReplicaRequest.class)).hasSize(1);
    }

    @Test
    void reassignmentsThatWouldOverfillTheTopicsNodeAreRefused() {
        int count = 26_000;
        cluster.create(topicRequest("wide", Collections.nCopies(count, List.of(1_000_001))));

        var answers = reassignAll("wide", count, List.of(1));

        assertThat(answers)
                .extracting(AlterPartitionReassignmentsResponse.Partition::errorCode)
                .containsOnly(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(answers.get(0).errorMessage()).contains("Reassign fewer");
        assertThat(cluster.reassign("wide", List.of(1)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private List<AlterPartitionReassignmentsResponse.Partition> reassignAll(
            String topic, int count, List<Integer> target) {
        var wishes = IntStream.range(0, count)
                .mapToObj(index -> new AlterPartitionReassignmentsRequest.Partition(index, target))
                .toList();
        var request = new AlterPartitionReassignmentsRequest(
                60_000, true, List.of(new AlterPartitionReassignmentsRequest.Topic(topic, wishes)), 0);
        return cluster.resultOf(cluster.controller().alterReassignments(request))
                .responses()
                .get(0)
                .partitions();
    }

    @Test
    void znodeKeepsOnlyTheReassignmentsThatAreUnderWay() {
        cluster.create("quick", 2, 3);

        trigger(entry("orders", "4,3"), entry("quick", "3,2"), entry("absent", "1"));
        assertThat(zooKeeper.text(TRIGGER)).contains(triggerOf(entry("orders", "4,3")));
        assertThat(cluster.layout("quick").partitions().get(0).replicas()).containsExactly(3, 2);

        cluster.kill(1);
        catchUp(2, 3, 4);
        assertOn(4, 4, 3);
        assertThat(zooKeeper.text(TRIGGER)).isEmpty();
    }

    @Test
    void znodeMayNameABrokerThatStartsLater() {
        trigger(entry("orders", "6"));

        cluster.start(6);
        catchUp(2, 3, 6);

        assertOn(6, 6);
    }

    @Test
    void cancelledReassignmentDoesNotReturnFromTheZnode() {
        trigger(entry("orders", "4,5"));

        cluster.reassign("orders", null);
        cluster.kill(1);

        assertOn(2, 2, 3);
        assertThat(zooKeeper.text(TRIGGER)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "not json", "{\"partitions\":7}", "{\"partitions\":[{\"topic\":\"orders\",\"partition\":0}]}"
            })
    void brokenZnodeStaysUntilItIsMended(String text) {
        zooKeeper.put(TRIGGER, text);
        cluster.settle();
        assertThat(zooKeeper.text(TRIGGER)).contains(text);

        trigger(entry("orders", "3"));

        assertOn(3, 3);
        assertThat(zooKeeper.text("/controller_epoch")).contains("1");
    }
}
