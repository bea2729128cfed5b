package io.rookery.controller;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.ListBusyPartitionsRequest;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.cluster.LogDirectoryNotices;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final TestCluster cluster = new TestCluster(2);

    @Test
    void nextReplicaInSyncTakesOverAndTheDeadOneReturnsAsAFollower() {
        cluster.start(1, 2, 3, 4).create("orders", 2, 3, 4);
        assertThat(cluster.broker(2).roles.get(ORDERS).isNew()).isTrue();
        cluster.propose("orders", 2, 4);

        cluster.kill(2);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(4, 1, List.of(4), false, 1, 2, LeaderEligibility.NONE));
        assertThat(cluster.broker(3).roles.get(ORDERS).leader()).isEqualTo(4);
        assertThat(cluster.broker(1).metadata.get(ORDERS).offlineReplicas()).containsExactly(2);

        cluster.start(2);

        assertThat(cluster.broker(2).receivedKinds()).containsExactly("UpdateMetadata", "LeaderAndIsr");
        assertThat(cluster.broker(2).roles.get(ORDERS).leader()).isEqualTo(4);
        assertThat(cluster.broker(2).roles.get(ORDERS).isNew()).isFalse();
        assertThat(cluster.broker(1).metadata.get(ORDERS).offlineReplicas()).isEmpty();
    }

    @Test
    void deadFollowerLeavesTheIsrUnderANewLeaderEpoch() {
        cluster.start(1, 2, 3).create("orders", 1, 2, 3);

        cluster.kill(3);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(1, 1, List.of(1, 2), false, 1, 1, LeaderEligibility.NONE));
        assertThat(cluster.broker(1).roles.get(ORDERS).isr()).containsExactly(1, 2);
    }

    @Test
    void newControllerMovesWhatTheOldOneLed() {
        cluster.start(1, 2, 3).create("orders", 1, 2, 3);
        cluster.forgetRequests();

        cluster.kill(1);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(2, 1, List.of(2, 3), false, 2, 1, LeaderEligibility.NONE));
        assertThat(cluster.broker(3).receivedKinds()).containsExactly("UpdateMetadata", "LeaderAndIsr");
    }

    @Test
    void newControllerLeavesSoundPartitionsAlone() {
        cluster.start(1, 2, 3).create("orders", 2, 3);

        cluster.kill(1);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(2, 0, List.of(2, 3), false, 1, 0, LeaderEligibility.NONE));
    }

    @Test
    void partitionWaitsForItsIsrRatherThanLoseRecords() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.propose("orders", 2);

        cluster.kill(2);
        assertThat(cluster.state("orders").hasLeader()).isFalse();
        assertThat(cluster.broker(3).metadata.get(ORDERS).leader()).isEqualTo(-1);

        cluster.forgetRequests();
        cluster.start(2);
        assertThat(cluster.state("orders").leader()).isEqualTo(2);
        assertThat(cluster.broker(3).receivedKinds())
                .as("the leader's address comes first")
                .containsExactly("UpdateMetadata", "LeaderAndIsr");
    }

    @ParameterizedTest
    @CsvSource({"false,,-1", "true,,3", "false,' TRUE ',3", "true,false,-1"})
    void uncleanElectionFollowsTheTopicAndThenTheBroker(boolean brokerDefault, @Nullable String override, int leader) {
        cluster.uncleanByDefault = brokerDefault;
        cluster.start(1, 2, 3)
                .create(topicRequest("orders", List.of(List.of(2, 3)))
                        .configs(
                                override == null
                                        ? List.of()
                                        : List.of(new CreateTopicsRequest.Config(
                                                "unclean.leader.election.enable", override))));
        cluster.propose("orders", 2);

        cluster.kill(2);

        assertThat(cluster.state("orders").leader()).isEqualTo(leader);
    }

    @ParameterizedTest
    @ValueSource(strings = {"topics/orders", "brokers/1", "brokers/<default>"})
    void allowingUncleanElectionRevivesAnOfflinePartition(String entity) {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.propose("orders", 2);
        cluster.kill(2);

        cluster.zooKeeper.put(
                "/config/" + entity, "{\"version\":1,\"config\":{\"unclean.leader.election.enable\":\"true\"}}");
        cluster.zooKeeper.put(
                "/config/changes/config_change_0000000000", "{\"version\":2,\"entity_path\":\"" + entity + "\"}");
        cluster.settle();

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(3, 2, List.of(3), true, 1, 3, LeaderEligibility.NONE));
        assertThat(cluster.broker(3).roles.get(ORDERS).leaderRecoveryState()).isEqualTo((byte) 1);
        assertThat(cluster.propose("orders", 3).leaderRecoveryState()).isZero();
        assertThat(cluster.state("orders").recovering()).isFalse();
    }

    @Test
    void brokerThatBouncesBetweenTwoReadsLosesItsPlace() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.broker(1).registry.cutOff();
        cluster.kill(2);
        cluster.start(2);

        cluster.broker(1).registry.heal();
        cluster.settle();

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(3, 1, List.of(3), false, 1, 1, LeaderEligibility.NONE));
        assertThat(cluster.broker(2).received(LeaderAndIsrRequest.class))
                .extracting(LeaderAndIsrRequest::brokerEpoch)
                .containsExactly(cluster.broker(2).epoch());
    }

    @Test
    void newControllerSeesABounceThatNoControllerSaw() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.create("solo", 2);
        FakeBroker oldController = cluster.crash(1);
        cluster.kill(2);
        cluster.start(2);

        oldController.registry.expireSession();
        cluster.settle();

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(3, 1, List.of(3), false, 2, 1, LeaderEligibility.NONE));
        assertThat(cluster.state("solo"))
                .isEqualTo(new PartitionState(2, 1, List.of(2), false, 2, 1, LeaderEligibility.NONE));
    }

    @Test
    void electionWhoseReplyIsLostIsStoredOnceAndSentToTheBrokers() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.broker(1).registry.loseNextReply("/brokers/topics/orders");

        cluster.kill(2);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(3, 1, List.of(3), false, 1, 1, LeaderEligibility.NONE));
        assertThat(cluster.broker(3).roles.get(ORDERS).leader()).isEqualTo(3);
    }

    @Test
    void electionUsesTheStoredIsrIfSomebodyElseHasChangedIt() {
        cluster.start(1, 2, 3).create("orders", 2, 3, 1);
        cluster.zooKeeper.put(
                "/brokers/topics/orders/partitions/0/state",
                "{\"version\":1,\"leader\":2,\"leader_epoch\":0,\"controller_epoch\":1,\"isr\":[2,1]}");

        cluster.kill(2);

        assertThat(cluster.state("orders"))
                .isEqualTo(new PartitionState(1, 1, List.of(1), false, 1, 2, LeaderEligibility.NONE));
    }

    @Test
    void failedLogDirectoryTakesOnlyItsReplicasOfflineUntilARestart() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.create("healthy", 2, 3);
        cluster.broker(2).faults.put(ORDERS, ErrorCode.KAFKA_STORAGE_ERROR);

        cluster.resultOf(new LogDirectoryNotices(cluster.broker(2).registry).report(2));
        cluster.settle();

        assertThat(cluster.state("orders").isr()).containsExactly(3);
        assertThat(cluster.state("healthy").leader()).isEqualTo(2);
        assertThat(cluster.broker(1).metadata.get(ORDERS).offlineReplicas()).containsExactly(2);
        assertThat(cluster.zooKeeper.children("/log_dir_event_notification")).isEmpty();
        assertThat(cluster.propose("orders", 3, 2).errorCode()).isEqualTo(ErrorCode.INELIGIBLE_REPLICA);

        cluster.kill(2);
        cluster.start(2);
        assertThat(cluster.propose("orders", 3, 2).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void controlledShutdownMovesLeadersBeforeItIsAnswered() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.create("followed", 3, 2);
        cluster.create("solo", 2);
        cluster.forgetRequests();

        assertThat(cluster.shutDown(2)).isEqualTo(new ControlledShutdownResponse(ErrorCode.NONE, List.of()));

        assertThat(cluster.broker(3).roles.get(ORDERS).leader()).isEqualTo(3);
        assertThat(cluster.broker(2).roles.get(ORDERS).leader()).isEqualTo(3);
        assertThat(cluster.state("followed").isr()).containsExactly(3);
        assertThat(cluster.state("solo").leader()).isEqualTo(2);
        assertThat(cluster.broker(2).receivedKinds()).containsExactly("LeaderAndIsr", "UpdateMetadata", "StopReplica");
        assertThat(cluster.broker(2).received(StopReplicaRequest.class).get(0).topicStates())
                .containsExactly(
                        new StopReplicaRequest.Topic("orders", List.of(new StopReplicaRequest.Partition(0, 1, false))),
                        new StopReplicaRequest.Topic(
                                "followed", List.of(new StopReplicaRequest.Partition(0, 1, false))));
        assertThat(cluster.propose("followed", 3, 2).errorCode()).isEqualTo(ErrorCode.INELIGIBLE_REPLICA);
    }

    @Test
    void leavingLeaderStaysUntilAFollowerHasCaughtUp() {
        cluster.start(1, 2, 3).create("orders", 2, 3);
        cluster.propose("orders", 2);

        assertThat(cluster.shutDown(2).remainingPartitions())
                .containsExactly(new ControlledShutdownResponse.Partition("orders", 0));
        cluster.propose("orders", 2, 3);

        assertThat(cluster.shutDown(2).remainingPartitions()).isEmpty();
        assertThat(cluster.state("orders").leader()).isEqualTo(3);
    }

    @Test
    void shutdownOfAnUnknownOrEarlierBrokerIsRefused() {
        cluster.start(1, 2).create("orders", 2, 1);
        var stale = new ControlledShutdownRequest(2, cluster.broker(2).epoch() - 1);

        assertThat(cluster.resultOf(cluster.controller().controlledShutdown(stale))
                        .errorCode())
                .isEqualTo(ErrorCode.STALE_BROKER_EPOCH);
        assertThat(cluster.resultOf(cluster.controller().controlledShutdown(new ControlledShutdownRequest(9, -1)))
                        .errorCode())
                .isEqualTo(ErrorCode.BROKER_NOT_AVAILABLE);
        assertThat(cluster.state("orders").leader()).isEqualTo(2);
    }

    @Test
    void fiveThousandPartitionsFailOverInAFewWritesAndAFewRequests() {
        cluster.start(1, 2, 3).create(topicRequest("wide", 5_000, 3));
        cluster.forgetRequests();
        List<Integer> writeSizes = new ArrayList<>();
        cluster.broker(1).registry.beforeWrite(operations -> writeSizes.add(ZnodeOperation.sizeInBytes(operations)));

        cluster.kill(3);

        assertThat(writeSizes).hasSizeBetween(2, 10).allMatch(size -> size < 140_000);
        // The 1,667 new leaders in two batches, and then the whole outcome.
        assertThat(cluster.broker(2).receivedKinds())
                .containsExactly(
                        "LeaderAndIsr",
                        "UpdateMetadata",
                        "LeaderAndIsr",
                        "UpdateMetadata",
                        "LeaderAndIsr",
                        "UpdateMetadata");
        assertThat(cluster.broker(2).roles.values().stream()
                        .filter(role -> role.leader() == 2)
                        .count())
                .isBetween(2_498L, 2_502L);
    }

    @Test
    void aBrokerThatHangsUpOnTheQuestionForBusyPartitionsStillGetsItsRoles() {
        cluster.start(1, 2, 3);
        IntStream.range(0, 1001).forEach(index -> cluster.create("t" + index, 3, 2));
        cluster.broker(2).knows = request -> !(request instanceof ListBusyPartitionsRequest);

        cluster.kill(3);
        cluster.settle();

        assertThat(cluster.broker(2).refusedConnections).isEqualTo(1);
        assertThat(cluster.broker(2).roles.values()).hasSize(1001).allMatch(role -> role.leader() == 2);
    }

    @Test
    void unreachableBrokerIsTriedEveryTenthOfASecondAndThenHearsAllInOrder() {
        cluster.start(1, 2).forgetRequests();
        FakeBroker broker = cluster.broker(2);
        broker.reachable = false;
        cluster.create("first", 2);
        cluster.create("second", 2);

        cluster.simulation.runFor(1_000);
        assertThat(broker.refusedConnections).isBetween(10, 11);
        broker.reachable = true;
        cluster.settle();

        assertThat(broker.receivedKinds())
                .containsExactly("LeaderAndIsr", "UpdateMetadata", "LeaderAndIsr", "UpdateMetadata");
        assertThat(broker.received(LeaderAndIsrRequest.class))
                .map(request -> request.topicStates().get(0).topicName())
                .containsExactly("first", "second");
    }

    @ParameterizedTest
    @CsvSource({",data", "CONTROL,control"})
    void controllerDialsTheControlPlaneButFollowersGetTheInterBrokerAddress(@Nullable String listener, String host) {
        cluster.controlPlaneListener = Optional.ofNullable(listener);

        cluster.start(1, 2).create("orders", 1, 2);

        assertThat(cluster.dialledHosts).containsExactly(host);
        assertThat(cluster.broker(2).received(LeaderAndIsrRequest.class).get(0).liveLeaders())
                .containsExactly(new LeaderAndIsrRequest.Leader(1, "data", 1));
    }
}
