package io.rookery.controller.topic;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreateTopicsTest {
    private final TestCluster cluster = new TestCluster(3).start(1, 2, 3);

    private List<CreateTopicsResponse.Topic> send(
            int timeoutMs, boolean validateOnly, CreateTopicsRequest.Topic.Builder... wishes) {
        var request = new CreateTopicsRequest(
                Stream.of(wishes).map(CreateTopicsRequest.Topic.Builder::build).toList(), timeoutMs, validateOnly);
        return cluster.resultOf(cluster.controller().createTopics(request)).topics();
    }

    @Test
    void answerComesOnceEveryBrokerServesTheTopic() {
        cluster.broker(3).replyDelayMillis = 300;

        var created = cluster.create(
                topicRequest("orders", -1, -1).configs(List.of(new CreateTopicsRequest.Config("retention.ms", "5"))));

        assertThat(cluster.brokers.values()).allSatisfy(broker -> {
            assertThat(broker.logs.values()).containsExactly(created.topicId(), created.topicId());
            assertThat(broker.metadata).hasSize(2);
        });
        assertThat(created.numPartitions()).isEqualTo(2);
        assertThat(created.replicationFactor()).isEqualTo((short) 3);
        assertThat(created.configs())
                .extracting(CreateTopicsResponse.Config::name)
                .containsExactly("retention.ms");
        assertThat(cluster.zooKeeper.text("/config/topics/orders"))
                .contains("{\"version\":1,\"config\":{\"retention.ms\":\"5\"}}");
    }

    @Test
    void smallTopicAndItsLeadersAreOneWrite() {
        long before = cluster.zooKeeper.zxid();

        cluster.create("orders", 2, 3, 1);

        assertThat(cluster.zooKeeper.zxid() - before).isEqualTo(1);
        assertThat(cluster.state("orders").leader()).isEqualTo(2);
        assertThat(cluster.state("orders").isr()).containsExactly(2, 3, 1);
    }

    @Test
    void topicWhoseOneWriteLostItsReplyIsCreatedAndLed() {
        cluster.broker(1).registry.loseNextReply("/brokers/topics/orders");

        assertThat(cluster.create(topicRequest("orders", List.of(List.of(2, 3, 1))))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);

        assertThat(cluster.state("orders").leader()).isEqualTo(2);
        assertThat(cluster.state("orders").leaderEpoch()).isZero();
        assertThat(cluster.brokers.values()).allMatch(broker -> broker.logs.size() == 1);
    }

    @Test
    void firstStateIsTheSameWhenALeftoverNodeForcesSeparateWrites() {
        var strict = List.of(new CreateTopicsRequest.Config("min.insync.replicas", "2"));
        cluster.zooKeeper.put("/config/topics/stepwise", "{\"version\":1,\"config\":{\"retention.ms\":\"1\"}}");

        cluster.create(topicRequest("direct", List.of(List.of(2, 8, 9))).configs(strict));
        cluster.create(topicRequest("stepwise", List.of(List.of(2, 8, 9))).configs(strict));

        Optional<String> direct = cluster.zooKeeper.text("/brokers/topics/direct/partitions/0/state");
        assertThat(direct).isEqualTo(cluster.zooKeeper.text("/brokers/topics/stepwise/partitions/0/state"));
        cluster.create("lenient", 2, 8, 9);
        assertThat(direct).isNotEqualTo(cluster.zooKeeper.text("/brokers/topics/lenient/partitions/0/state"));
        assertThat(cluster.zooKeeper.text("/config/topics/stepwise"))
                .isEqualTo(cluster.zooKeeper.text("/config/topics/direct"));
    }

    @Test
    void runOfCreationsSharesOneListingAndStillFindsAnotherBrokersTopic() {
        for (int index = 0; index < 500; index++) {
            cluster.create("old" + index, 1);
        }
        cluster.settle();
        int listings = cluster.zooKeeper.listingsOf("/brokers/topics");

        createOneEachMillisecond("first", 30);
        assertThat(cluster.zooKeeper.listingsOf("/brokers/topics")).isEqualTo(listings);

        cluster.zooKeeper.put(
                "/brokers/topics/foreign",
                "{\"topic_id\":\"" + Uuid.random(new Random(1)) + "\",\"partitions\":{\"0\":[2]}}");
        createOneEachMillisecond("second", 30);
        assertThat(cluster.state("foreign").leader()).isEqualTo(2);

        cluster.settle();
        listings = cluster.zooKeeper.listingsOf("/brokers/topics");
        cluster.zooKeeper.put("/brokers/topics/later", "{\"partitions\":{\"0\":[3]}}");
        cluster.settle();
        assertThat(cluster.zooKeeper.listingsOf("/brokers/topics")).isGreaterThan(listings);
        assertThat(cluster.state("later").leader()).isEqualTo(3);
    }

    private void createOneEachMillisecond(String prefix, int count) {
        for (int index = 0; index < count; index++) {
            cluster.create(prefix + index, 1);
            cluster.simulation.runFor(1);
        }
    }

    @Test
    void slowBrokerGetsABriefWaitAndADeadOneNone() {
        cluster.crash(2);
        long start = cluster.simulation.monotonicMillis();
        cluster.create("first", 1, 2, 3);
        assertThat(cluster.simulation.monotonicMillis() - start).isLessThan(10);

        cluster.broker(3).replyDelayMillis = 30_000;
        cluster.create("second", 1, 2, 3);
        assertThat(cluster.simulation.monotonicMillis() - start).isBetween(1_000L, 1_100L);
    }

    static Stream<Arguments> badWishes() {
        var gap = List.of(
                new CreateTopicsRequest.Assignment(0, List.of(1)), new CreateTopicsRequest.Assignment(2, List.of(1)));
        return Stream.of(
                arguments(topicRequest("a.b", 1, 1), ErrorCode.TOPIC_ALREADY_EXISTS, "already exists"),
                arguments(topicRequest("a_b", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "collides with topic 'a.b'"),
                arguments(topicRequest("", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "1 to 249"),
                arguments(topicRequest("x".repeat(250), 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "has 250"),
                arguments(topicRequest("..", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "another name"),
                arguments(topicRequest("a/b", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "ASCII letters"),
                arguments(topicRequest("__cluster_metadata", 1, 1), ErrorCode.INVALID_REQUEST, "reserves"),
                arguments(topicRequest("t", 0, 1), ErrorCode.INVALID_PARTITIONS, "not 0"),
                arguments(topicRequest("t", Integer.MAX_VALUE, 1), ErrorCode.INVALID_PARTITIONS, "1 to 100000"),
                arguments(topicRequest("t", 70_000, 3), ErrorCode.INVALID_PARTITIONS, "ZooKeeper has room for"),
                arguments(topicRequest("t", 1, 0), ErrorCode.INVALID_REPLICATION_FACTOR, "at least 1"),
                arguments(topicRequest("t", 1, 5), ErrorCode.INVALID_REPLICATION_FACTOR, "Start 2 more"),
                arguments(
                        topicRequest("t", List.of(List.of(1))).numPartitions(1),
                        ErrorCode.INVALID_REQUEST,
                        "Set both to -1"),
                arguments(
                        topicRequest("t", List.of(List.of(1, 1))),
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        "different broker ids"),
                arguments(topicRequest("t", List.of(List.of())), ErrorCode.INVALID_REPLICA_ASSIGNMENT, "one or more"),
                arguments(
                        topicRequest("t", List.of(List.of(1, 2), List.of(1))),
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        "same number"),
                arguments(topicRequest("t", -1, -1).assignments(gap), ErrorCode.INVALID_REPLICA_ASSIGNMENT, "0 to 1"),
                arguments(
                        topicRequest("t", 1, 1).configs(List.of(new CreateTopicsRequest.Config("bogus", "1"))),
                        ErrorCode.INVALID_CONFIG,
                        "bogus"),
                arguments(
                        topicRequest("t", 1, 1).configs(List.of(new CreateTopicsRequest.Config("flush.ms", null))),
                        ErrorCode.INVALID_CONFIG,
                        "null"));
    }

    @ParameterizedTest
    @MethodSource("badWishes")
    void badTopicIsRefusedAloneWithItsReason(
            CreateTopicsRequest.Topic.Builder topicRequest, ErrorCode code, String reason) {
        cluster.create("a.b", 1);

        var results = send(60_000, false, topicRequest, topicRequest("good", 1, 1));

        assertThat(results).extracting(CreateTopicsResponse.Topic::errorCode).containsExactly(code, ErrorCode.NONE);
        assertThat(results.get(0).errorMessage()).contains(reason);
        assertThat(cluster.zooKeeper.children("/brokers/topics")).containsExactly("a.b", "good");
    }

    @Test
    void topicsOfOneRequestAreCheckedAgainstEachOther() {
        var results = send(
                60_000,
                true,
                topicRequest("twice", 1, 1),
                topicRequest("twice", 2, 1),
                topicRequest("a.b", 50_000, 1),
                topicRequest("a_b", 1, 1),
                topicRequest("too-many", 50_001, 1));

        assertThat(results)
                .extracting(CreateTopicsResponse.Topic::errorCode)
                .containsExactly(
                        ErrorCode.INVALID_REQUEST,
                        ErrorCode.INVALID_REQUEST,
                        ErrorCode.NONE,
                        ErrorCode.INVALID_TOPIC_EXCEPTION,
                        ErrorCode.POLICY_VIOLATION);
    }

    @Test
    void validateOnlyDescribesTheTopicAndWritesNothing() {
        var result = send(0, true, topicRequest("dry", 4, 2)).get(0);

        assertThat(result)
                .isEqualTo(new CreateTopicsResponse.Topic(
                        "dry", Uuid.ZERO, ErrorCode.NONE, null, ErrorCode.NONE, 4, (short) 2, List.of()));
        assertThat(cluster.zooKeeper.children("/brokers/topics")).isEmpty();
    }

    @Test
    void requestWithNoTimeCreatesTheTopicButTimesOut() {
        assertThat(send(0, false, topicRequest("hasty", 1, 1)).get(0).errorCode())
                .isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
        assertThat(cluster.state("hasty").hasLeader()).isTrue();
    }

    @Test
    void partitionOnAbsentBrokersGetsItsLeaderWhenOneStarts() {
        var result = cluster.create(topicRequest("early", List.of(List.of(8, 9))));
        assertThat(result.errorCode()).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
        assertThat(result.errorMessage()).contains("was created", "[8, 9]");

        cluster.start(9);

        assertThat(cluster.state("early"))
                .isEqualTo(new PartitionState(9, 0, List.of(9), false, 1, 0, LeaderEligibility.NONE));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/brokers/topics/orders",
                "/brokers/topics/orders/partitions",
                "/brokers/topics/orders/partitions/0"
            })
    void lostReplyDoesNotTurnACreationIntoAConflict(String path) {
        cluster.broker(1).registry.loseNextReply(path);

        Uuid id = cluster.create("orders", 2);

        assertThat(cluster.broker(2).logs.values()).containsExactly(id);
        assertThat(cluster.broker(2).roles.values()).allMatch(LeaderAndIsrRequest.Partition::isNew);
    }

    @Test
    void manySmallTopicsAreSpreadEvenly() {
        IntStream.range(0, 30).forEach(index -> cluster.create(topicRequest("t" + index, 1, 2)));

        assertThat(cluster.brokers.values()).allSatisfy(broker -> {
            assertThat(broker.roles.values())
                    .filteredOn(role -> role.leader() == broker.id)
                    .hasSize(10);
            assertThat(broker.roles).hasSizeBetween(19, 21);
        });
    }

    @Test
    void replicasSpanRacksAndAvoidALeavingBroker() {
        cluster.kill(1, 2, 3);
        cluster.racks = id -> Optional.of(id <= 2 ? "east" : "west");
        cluster.start(1, 2, 3, 4).shutDown(4);

        cluster.create(topicRequest("orders", 6, 2));

        assertThat(cluster.layout("orders").partitions().values())
                .allSatisfy(assignment ->
                        assertThat(assignment.replicas()).contains(3).doesNotContain(4));
    }

    @Test
    void anyBrokerCreatesThroughZooKeeperAndOneRivalWins() {
        var outcomes = cluster.resultOf(Stages.all(List.of(
                cluster.broker(2).creator.create("auto", 3, 2, Map.of("owner", "2")),
                cluster.broker(3).creator.create("auto", 3, 2, Map.of("owner", "3")))));
        cluster.settle();

        assertThat(outcomes)
                .extracting(ApiError::code)
                .containsExactlyInAnyOrder(ErrorCode.NONE, ErrorCode.TOPIC_ALREADY_EXISTS);
        assertThat(cluster.zooKeeper.text("/config/topics/auto").orElseThrow())
                .contains(outcomes.get(0).isFailure() ? "3" : "2");
        assertThat(cluster.broker(1).metadata).hasSize(3);
    }

    @Test
    void directCreationKeepsTheSameRules() {
        TopicCreator creator = cluster.broker(2).creator;
        cluster.create("a.b", 1);

        assertThat(cluster.resultOf(creator.create("a_b", 1, 1, Map.of())).code())
                .isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(cluster.resultOf(creator.create("a/../b", 1, 1, Map.of())).code())
                .isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(cluster.resultOf(creator.create("wide", 1, 4, Map.of())).code())
                .isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(cluster.resultOf(creator.create("wide", -1, -1, Map.of()))).isEqualTo(ApiError.NONE);
    }

    @Test
    void topicOfAnOldToolGetsAnIdThatItKeepsWhenItGrows() {
        cluster.zooKeeper.put(
                "/brokers/topics/old",
                "{\"version\":2,\"partitions\":{\"0\":[4,1,2]},\"adding_replicas\":{\"0\":[4]},\"removing_replicas\":{\"0\":[2]}}");
        cluster.settle();

        TopicLayout layout = cluster.layout("old");
        assertThat(layout.id()).isNotEqualTo(Uuid.ZERO);
        assertThat(layout.partitions().get(0))
                .isEqualTo(new ReplicaAssignment(List.of(4, 1, 2), List.of(4), List.of(2)));
        LeaderAndIsrRequest.Partition role = cluster.broker(1).roles.get(new TopicPartition("old", 0));
        assertThat(List.of(role.addingReplicas(), role.removingReplicas())).containsExactly(List.of(4), List.of(2));

        cluster.zooKeeper.put("/brokers/topics/old", "{\"version\":1,\"partitions\":{\"0\":[4,1,2],\"1\":[2]}}");
        cluster.settle();

        assertThat(cluster.layout("old").id()).isEqualTo(layout.id());
        assertThat(cluster.broker(2).logs.values()).containsExactly(layout.id(), layout.id());
    }

    @Test
    void noIdIsInventedForLogsOnABrokerThatDoesNotTellTheirs() {
        Uuid carried = Uuid.random(new Random(1));
        cluster.broker(2).logs.put(new TopicPartition("old", 0), carried);
        cluster.broker(2).hidesTopicIds = true;

        cluster.zooKeeper.put("/brokers/topics/old", "{\"version\":1,\"partitions\":{\"0\":[1,2]}}");
        cluster.simulation.runFor(5000);
        assertThat(cluster.layout("old").id()).isEqualTo(Uuid.ZERO);

        cluster.broker(2).hidesTopicIds = false;
        cluster.simulation.runFor(5000);
        assertThat(cluster.layout("old").id()).isEqualTo(carried);
    }

    @Test
    void brokenTopicNodeIsSkippedUntilItIsMended() {
        cluster.zooKeeper.put("/brokers/topics/broken", "not json");
        cluster.settle();
        cluster.create("sound", 1);

        cluster.zooKeeper.put("/brokers/topics/broken", "{\"partitions\":{\"0\":[2]}}");
        cluster.settle();

        assertThat(cluster.state("broken"))
                .isEqualTo(new PartitionState(2, 0, List.of(2), false, 1, 0, LeaderEligibility.NONE));
    }
}
