package io.rookery.controller;

import static io.rookery.simulator.ControllerClient.growth;
import static io.rookery.simulator.ControllerClient.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Creating, growing and deleting topics. Unless a test says otherwise, it expects what Kafka 3.9 answers. */
class TopicAnswersTest {
    private final SimulatedCluster cluster = new SimulatedCluster(19).start(1, 2, 3, 4);
    private final ControllerClient admin = new ControllerClient(cluster.newClient(), 1);

    private static List<CreateTopicsRequest.Config> setting(String name, @Nullable String value) {
        return List.of(new CreateTopicsRequest.Config(name, value));
    }

    @ParameterizedTest
    @CsvSource({
        "a.b, 1, 3, TOPIC_ALREADY_EXISTS",
        "a.b, 0, 9, TOPIC_ALREADY_EXISTS",
        "a_b, 1, 3, INVALID_TOPIC_EXCEPTION",
        "a_b, 1, 9, INVALID_REPLICATION_FACTOR",
        "'', 1, 1, INVALID_TOPIC_EXCEPTION",
        "., 1, 1, INVALID_TOPIC_EXCEPTION",
        ".., 1, 1, INVALID_TOPIC_EXCEPTION",
        "a b, 1, 1, INVALID_TOPIC_EXCEPTION",
        "a b, 1, 9, INVALID_REPLICATION_FACTOR",
        "__cluster_metadata, 1, 1, INVALID_REQUEST",
        "new, 0, 1, INVALID_PARTITIONS",
        "new, -2, 1, INVALID_PARTITIONS",
        "new, 0, 0, INVALID_PARTITIONS",
        "new, 1, 0, INVALID_REPLICATION_FACTOR",
        "new, 1, -2, INVALID_REPLICATION_FACTOR",
        "new, -1, -1, NONE"
    })
    void namesAndCounts(String name, int partitions, int factor, String expected) {
        admin.create(topic("a.b", 1, 3));

        assertThat(admin.create(topic(name, partitions, factor))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "new, 1, nope, 1, INVALID_CONFIG",
        "new, 1, retention.ms, x, INVALID_CONFIG",
        "new, 1, min.insync.replicas, 0, INVALID_CONFIG",
        "new, 9, nope, 1, INVALID_REPLICATION_FACTOR",
        "new, 9, retention.ms, , INVALID_CONFIG",
        "a b, 1, retention.ms, , INVALID_CONFIG"
    })
    void settings(String name, int factor, String key, @Nullable String value, String expected) {
        assertThat(admin.create(topic(name, 1, factor).configs(setting(key, value))))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0=1,1 | INVALID_REPLICA_ASSIGNMENT",
                "0=1 2=1 | INVALID_REPLICA_ASSIGNMENT",
                "1=1 | INVALID_REPLICA_ASSIGNMENT",
                "0=1 1=1,2 | INVALID_REPLICA_ASSIGNMENT",
                "0=1,99 | NONE",
                "0=99 | REQUEST_TIMED_OUT"
            })
    void assignments(String placements, String expected) {
        assertThat(admin.create(topic("new", placements.split(" ")))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0=", "0=-1", "0=1 0=2"})
    void senselessAssignmentsAreRefusedThoughKafkaTakesThem(String placements) {
        assertThat(admin.create(topic("new", placements.split(" ")))).isEqualTo("INVALID_REPLICA_ASSIGNMENT");
    }

    @Test
    void requestsToCreate() {
        assertThat(admin.create(topic("c.d", 1, 1), topic("c_d", 1, 1))).isEqualTo("NONE INVALID_TOPIC_EXCEPTION");
        assertThat(admin.create(topic("new", 1, 1), topic("new", 2, 1))).isEqualTo("INVALID_REQUEST INVALID_REQUEST");
        assertThat(admin.create(topic("new", "0=1").numPartitions(1))).isEqualTo("INVALID_REQUEST");
        assertThat(admin.at(2).create(topic("new", 1, 1))).isEqualTo("NOT_CONTROLLER");
        assertThat(admin.validating().withoutWaiting().created(topic("new", -1, -1)))
                .extracting(
                        CreateTopicsResponse.Topic::errorCode,
                        CreateTopicsResponse.Topic::topicId,
                        CreateTopicsResponse.Topic::numPartitions,
                        answer -> answer.configs().size())
                .containsExactly(tuple(ErrorCode.NONE, Uuid.ZERO, 1, 36));
        assertThat(admin.withoutWaiting().created(topic("new", 1, 1)))
                .extracting(
                        CreateTopicsResponse.Topic::errorCode,
                        answer -> answer.topicId().isZero(),
                        CreateTopicsResponse.Topic::numPartitions)
                .containsExactly(tuple(ErrorCode.REQUEST_TIMED_OUT, false, -1));
    }

    @Test
    void requestsToDelete() {
        Uuid id = admin.created(topic("a", 1, 1), topic("b", 1, 1), topic("c", 1, 1))
                .get(0)
                .topicId();
        var byId = new DeleteTopicsRequest.Topic(null, id);

        assertThat(admin.at(2).delete("a")).isEqualTo("NOT_CONTROLLER");
        assertThat(admin.deleteTargets(new DeleteTopicsRequest.Topic("a", id), byId))
                .isEqualTo("INVALID_REQUEST INVALID_REQUEST");
        assertThat(admin.deleteTargets(new DeleteTopicsRequest.Topic("a", Uuid.ZERO), byId))
                .isEqualTo("NONE NONE");
        assertThat(admin.deleteTargets(byId)).isEqualTo("UNKNOWN_TOPIC_ID");
        assertThat(admin.delete("b", "b")).isEqualTo("NONE NONE");
        assertThat(List.of(admin.delete("b"), admin.delete("a b"), admin.delete("")))
                .containsOnly("UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(admin.withoutWaiting().delete("c", "absent"))
                .isEqualTo("REQUEST_TIMED_OUT UNKNOWN_TOPIC_OR_PARTITION");
    }

    /** Kafka calls it a failure of authorization, even with no authorizer. */
    @Test
    void entryWithoutNameOrIdIsInvalidAndSparesTheOthers() {
        admin.create(topic("a", 1, 1));

        assertThat(admin.delete(null, "a")).isEqualTo("INVALID_REQUEST NONE");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "orders | 1 | | INVALID_PARTITIONS",
                "orders | -1 | | INVALID_PARTITIONS",
                "absent | 2 | | UNKNOWN_TOPIC_OR_PARTITION",
                "a b | 2 | | UNKNOWN_TOPIC_OR_PARTITION",
                "orders | 3 | 1,2 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 2 | 1,2 2,1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 2 | 1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 2 | 1,1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 2 | 1,99 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 2 | 1,-1 | INVALID_REPLICA_ASSIGNMENT",
                "orders | 5 | | NONE"
            })
    void morePartitions(String name, int count, @Nullable String placements, String expected) {
        admin.create(topic("orders", "0=1,2"));

        assertThat(admin.grow(placements == null ? growth(name, count) : growth(name, count, placements.split(" "))))
                .isEqualTo(expected);
    }

    @Test
    void requestsToGrow() {
        admin.create(topic("orders", "0=1,2"));

        assertThat(admin.grow(growth("orders", 2), growth("orders", 3))).isEqualTo("INVALID_REQUEST");
        assertThat(admin.grow(new CreatePartitionsRequest.Topic("orders", 2, List.of())))
                .isEqualTo("INVALID_REPLICA_ASSIGNMENT");
        assertThat(admin.at(2).grow(growth("orders", 2), growth("orders", 2))).isEqualTo("NOT_CONTROLLER");
        assertThat(admin.validating().withoutWaiting().grow(growth("orders", 5)))
                .isEqualTo("NONE");
        assertThat(admin.withoutWaiting().grow(growth("orders", 2, "3,1"))).isEqualTo("REQUEST_TIMED_OUT");
        assertThat(admin.grow(growth("orders", 3, "2,3"), growth("absent", 2)))
                .isEqualTo("NONE UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(admin.describe("orders")).isEqualTo("1 of [1, 2] 3 of [3, 1] 2 of [2, 3]");
    }

    @Test
    void withABrokerDown() {
        admin.create(topic("orders", "0=1"), topic("wide", 1, 4));
        cluster.stop(4);
        cluster.simulation.runFor(1_000);

        assertThat(admin.grow(growth("orders", 2, "4"), growth("wide", 2)))
                .isEqualTo("INVALID_REPLICA_ASSIGNMENT INVALID_REPLICATION_FACTOR");
        assertThat(admin.delete("wide")).isEqualTo("NONE");
        assertThat(admin.delete("wide")).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(admin.create(topic("wide", 1, 1))).isEqualTo("TOPIC_ALREADY_EXISTS");
        assertThat(admin.grow(growth("wide", 2))).isEqualTo("INVALID_TOPIC_EXCEPTION");
    }
}
