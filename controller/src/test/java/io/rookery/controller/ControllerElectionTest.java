package io.rookery.controller;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.cluster.LogDirectoryNotices;
import io.rookery.runtime.Stages;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControllerElectionTest {
    private final TestCluster cluster = new TestCluster(1);
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;

    @Test
    void firstBrokerIsElectedWithEpochOneAndTellsEveryoneWhoIsThere() {
        cluster.start(1, 2, 3);

        assertThat(zooKeeper.text("/controller"))
                .contains("{\"version\":2,\"brokerid\":1,\"timestamp\":\"1700000000000\",\"kraftControllerEpoch\":-1}");
        assertThat(zooKeeper.text("/controller_epoch")).contains("1");
        assertThat(zooKeeper.text("/feature")).contains("{\"version\":2,\"status\":1,\"features\":{}}");
        assertThat(cluster.brokers.values())
                .allSatisfy(broker -> assertThat(broker.liveBrokers).containsExactly(1, 2, 3));
    }

    @Test
    void theWatchesOfAFormerControllerDoNotKeepItsPartitions() {
        cluster.start(1, 2, 3).create("orders", 1, 2, 3);
        var isr = new WeakReference<>(cluster.broker(2)
                .received(LeaderAndIsrRequest.class)
                .get(0)
                .topicStates()
                .get(0)
                .partitionStates()
                .get(0)
                .isr());

        zooKeeper.delete("/controller");
        // Past the time limit of the creation, whose timer knows the topic too.
        cluster.simulation.runFor(120_000);
        cluster.forgetRequests();
        cluster.brokers.values().forEach(broker -> broker.roles.clear());
        System.gc();

        assertThat(isr.get()).isNull();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void brokersThatStartTogetherElectOne(long seed) {
        var race = new TestCluster(seed);

        race.resultOf(Stages.all(List.of(race.launch(1), race.launch(2), race.launch(3))));

        assertThat(race.create(topicRequest("orders", 3, 3)).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(race.zooKeeper.text("/controller_epoch")).contains("1");
    }

    @Test
    void closingControllerHandsOverAtOnce() {
        cluster.start(1, 2);
        long before = cluster.simulation.monotonicMillis();

        cluster.resultOf(cluster.broker(1).controller.close());
        cluster.simulation.runReady();

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(cluster.simulation.monotonicMillis()).isEqualTo(before);
    }

    @Test
    void closeEndsWithoutZooKeeperAndSparesTheSuccessor() {
        cluster.start(1, 2);
        cluster.broker(1).registry.cutOff();

        cluster.resultOf(cluster.broker(1).controller.close());
        cluster.simulation.runFor(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);
        cluster.broker(1).registry.heal();
        cluster.settle();

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(zooKeeper.text("/controller_epoch")).contains("2");
    }

    @Test
    void pausedControllerWritesNothingAfterItIsReplaced() {
        cluster.start(1, 2, 3);
        FakeBroker paused = cluster.broker(1);
        var raced = new AtomicBoolean();
        // Its write is already on its way when the epoch moves on.
        paused.registry.beforeWrite(operations -> {
            if (!raced.getAndSet(true)) {
                zooKeeper.put("/controller_epoch", "7");
            }
        });

        var response = cluster.resultOf(paused.controller.createTopics(
                new CreateTopicsRequest(List.of(topicRequest("late", 1, 1).build()), 1000, false)));
        cluster.settle();

        assertThat(response.topics().get(0).errorCode()).isEqualTo(ErrorCode.NOT_CONTROLLER);
        assertThat(zooKeeper.children("/brokers/topics")).isEmpty();
        assertThat(zooKeeper.text("/controller_epoch")).contains("8");
    }

    @Test
    void everyWriteOfAControllerIsFenced() {
        cluster.start(1, 2, 3);
        List<ZnodeOperation> firstOperations = new ArrayList<>();
        cluster.broker(1).registry.beforeWrite(operations -> firstOperations.add(operations.get(0)));

        cluster.create("orders", 2, 3);
        zooKeeper.put("/brokers/topics/old", "{\"version\":1,\"partitions\":{\"0\":[1]}}");
        cluster.propose("orders", 2);
        cluster.resultOf(new LogDirectoryNotices(cluster.broker(2).registry).report(2));
        cluster.resultOf(cluster.controller()
                .allocateProducerIds(
                        new AllocateProducerIdsRequest(2, cluster.broker(2).epoch())));
        cluster.delete("orders");

        assertThat(firstOperations).hasSizeGreaterThan(10).containsOnly(ZnodeOperation.check("/controller_epoch", 1));
    }

    @Test
    void winnerLearnsOfItsVictoryDespiteALostReply() {
        cluster.start(1, 2);
        cluster.broker(2).registry.loseNextReply("/controller");

        cluster.kill(1);

        assertThat(zooKeeper.text("/controller_epoch")).contains("2");
        cluster.create("orders", 2);
        assertThat(cluster.state("orders").controllerEpoch()).isEqualTo(2);
    }

    @Test
    void expiredControllerDropsItsQueueAndIsElectedAgain() {
        cluster.start(1);
        Controller controller = cluster.controller();
        cluster.broker(1).registry.cutOff();
        var queued = Stream.of("first", "second")
                .map(name -> controller.createTopics(
                        new CreateTopicsRequest(List.of(topicRequest(name, 1, 1).build()), 60_000, false)))
                .toList();

        cluster.simulation.runFor(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);
        cluster.broker(1).registry.heal();

        assertThat(cluster.resultOf(queued.get(1)).topics().get(0).errorCode()).isEqualTo(ErrorCode.NOT_CONTROLLER);
        cluster.settle();
        assertThat(zooKeeper.children("/brokers/topics")).doesNotContain("second");
        cluster.create("third", 1);
        assertThat(cluster.state("third").controllerEpoch()).isEqualTo(2);
    }

    @Test
    void sessionGivenUpInAnOutageDoesNotHoldTheControllerNode() {
        cluster.start(1);

        cluster.broker(1).registry.abandonSession();
        cluster.settle();

        cluster.create("orders", 1);
        assertThat(cluster.state("orders").controllerEpoch()).isEqualTo(2);
    }

    @Test
    void deletingTheControllerNodeCallsAnElection() {
        cluster.start(1, 2);

        zooKeeper.delete("/controller");
        cluster.settle();

        cluster.create("orders", 1);
        assertThat(cluster.state("orders").controllerEpoch()).isEqualTo(2);
    }

    @Test
    void controllerThatCannotLoadTriesAgainUntilTheNodeIsMended() {
        cluster.start(1, 2).create("orders", 2);
        String path = "/brokers/topics/orders/partitions/0/state";
        String sound = zooKeeper.text(path).orElseThrow();
        zooKeeper.put(path, "{broken");
        cluster.kill(1);
        assertThat(zooKeeper.text("/controller")).isEmpty();
        assertThat(cluster.broker(2).controller.status().recentFault().orElseThrow())
                .contains(path);

        zooKeeper.put(path, sound);
        cluster.simulation.runFor(1_000);

        assertThat(cluster.create(topicRequest("other", 1, 1)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void otherBrokersRefuseEachRequestAsKafkaDoes() {
        Controller other = cluster.start(1, 2).broker(2).controller;

        assertThat(cluster.resultOf(other.alterPartition(AlterPartitionRequest.DEFAULT, 3))
                        .errorCode())
                .isEqualTo(ErrorCode.NOT_CONTROLLER);
        assertThat(cluster.resultOf(other.allocateProducerIds(AllocateProducerIdsRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.NOT_CONTROLLER);
        assertThat(cluster.resultOf(other.controlledShutdown(ControlledShutdownRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.STALE_CONTROLLER_EPOCH);
        assertThat(cluster.resultOf(other.deleteTopics(new DeleteTopicsRequest(List.of(), List.of("a"), 1), 5))
                        .responses())
                .extracting(DeleteTopicsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.NOT_CONTROLLER);
    }
}
