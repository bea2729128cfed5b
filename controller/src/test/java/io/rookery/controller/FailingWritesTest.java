package io.rookery.controller;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.RegistryException;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.ZnodeOperation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A controller whose writes fail, though its session lives. */
class FailingWritesTest {
    private static final CompletionStage<WriteOutcome> DENIED =
            CompletableFuture.failedStage(new RegistryException("NOAUTH"));
    private static final CompletionStage<WriteOutcome> TOO_LARGE =
            CompletableFuture.failedStage(new TooLargeException("Raise jute.maxbuffer"));

    private final TestCluster cluster = new TestCluster(1);
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;

    @Test
    void aDeniedWriteMakesAnotherBrokerTheController() {
        cluster.start(1, 2).broker(1).registry.answerWrites(touching("/brokers/topics"), DENIED);

        assertThat(cluster.create(topicRequest("orders", 1, 1)).errorCode()).isEqualTo(ErrorCode.NOT_CONTROLLER);
        cluster.simulation.runFor(5_000);

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(epoch()).isEqualTo(2);
        assertThat(cluster.broker(1).controller.status().recentFault()).contains("NOAUTH");
        assertThat(cluster.broker(1).controller.status().holder()).hasValue(2);
        assertThat(cluster.create(topicRequest("orders", 1, 1)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aControllerThatMayNotEvenResignEndsItsSessionAndReturnsWhenItMay() {
        cluster.start(1, 2).broker(1).registry.answerWrites(any -> true, DENIED);

        cluster.create(topicRequest("orders", 1, 1));
        cluster.simulation.runFor(500);

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(zooKeeper.children("/brokers/ids")).containsExactly("2");
        cluster.broker(1).registry.applyAllWrites();
        cluster.simulation.runFor(6_000);
        assertThat(zooKeeper.children("/brokers/ids")).containsExactly("1", "2");
    }

    @Test
    void aLoneBrokerKeepsItsRegistrationAndRecovers() {
        cluster.start(1).broker(1).registry.answerWrites(any -> true, DENIED);

        cluster.create(topicRequest("orders", 1, 1));
        cluster.simulation.runFor(120_000);

        assertThat(zooKeeper.children("/brokers/ids")).containsExactly("1");
        assertThat(cluster.broker(1).controller.status().holder()).isEmpty();
        cluster.broker(1).registry.applyAllWrites();
        cluster.simulation.runFor(31_000);
        assertThat(cluster.create(topicRequest("orders", 1, 1)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void controllerWhoseWritesAreNeverAnsweredResigns() {
        cluster.start(1, 2).broker(1).registry.answerWrites(any -> true, new CompletableFuture<>());

        cluster.controller()
                .createTopics(new CreateTopicsRequest(
                        List.of(topicRequest("orders", 1, 1).build()), 1000, false));
        cluster.simulation.runFor(3 * MemoryZooKeeper.SESSION_TIMEOUT_MILLIS + 3_000);

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(cluster.broker(1).controller.status().recentFault().orElseThrow())
                .contains("answered none of its writes");
    }

    @Test
    void anOutageOfAnyLengthIsNoFault() {
        cluster.start(1, 2).broker(1).registry.suspend();

        var created = cluster.controller()
                .createTopics(new CreateTopicsRequest(
                        List.of(topicRequest("orders", 1, 1).build()), 1000, false));
        cluster.simulation.runFor(600_000);
        cluster.broker(1).registry.heal();

        assertThat(cluster.resultOf(created).topics().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(epoch()).isEqualTo(1);
    }

    @Test
    void electionsSlowDownWhileNoBrokerCanWrite() {
        cluster.start(1, 2, 3).create("orders", 3, 2, 1);
        cluster.brokers.values().forEach(broker -> broker.registry.answerWrites(touching("/brokers/topics"), DENIED));

        cluster.kill(3);
        cluster.simulation.runFor(300_000);

        assertThat(epoch()).isBetween(10, 30);
        assertThat(cluster.broker(1).controller.status().isWorking()).isFalse();
        cluster.broker(2).registry.applyAllWrites();
        cluster.simulation.runFor(31_000);
        assertThat(cluster.state("orders").leader()).isEqualTo(2);
        assertThat(cluster.broker(2).controller.status().isWorking()).isTrue();
    }

    @Test
    void aTopicThatIsTooLargeForZooKeeperIsRefusedWithoutAnElection() {
        cluster.start(1, 2).broker(1).registry.answerWrites(touching("/brokers/topics/wide"), TOO_LARGE);

        var refused = cluster.create(topicRequest("wide", 100, 1));

        assertThat(refused.errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(refused.errorMessage()).isEqualTo("Raise jute.maxbuffer");
        assertThat(cluster.create(topicRequest("narrow", 1, 1)).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(epoch()).isEqualTo(1);
    }

    @Test
    void anotherChangeThatIsTooLargeIsNotPassedFromControllerToController() {
        cluster.start(1, 2).create("orders", 1);
        cluster.broker(1).registry.answerWrites(touching("/brokers/topics/orders"), TOO_LARGE);

        var response = cluster.resultOf(cluster.controller()
                .createPartitions(new CreatePartitionsRequest(
                        List.of(new CreatePartitionsRequest.Topic("orders", 100, null)), 1000, false)));

        assertThat(response.results().get(0).errorMessage()).isEqualTo("Raise jute.maxbuffer");
    }

    private int epoch() {
        return Integer.parseInt(zooKeeper.text("/controller_epoch").orElseThrow());
    }

    private static Predicate<List<ZnodeOperation>> touching(String prefix) {
        return operations ->
                operations.stream().anyMatch(operation -> operation.path().startsWith(prefix));
    }
}
