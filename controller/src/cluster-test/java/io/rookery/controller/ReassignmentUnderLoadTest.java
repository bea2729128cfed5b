package io.rookery.controller;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.registry.topics.TopicStore;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves on whole brokers, with records flowing. Broker 5 is the first controller, and holds no replica. */
class ReassignmentUnderLoadTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private SimulatedCluster cluster = newCluster(1);
    private SimulatedClient client = cluster.newClient();
    private int acknowledged;

    private static SimulatedCluster newCluster(long seed) {
        return new SimulatedCluster(seed).with("auto.leader.rebalance.enable", false);
    }

    private void begin(Integer... replicas) {
        cluster.start(5, 1, 2, 3, 4);
        client.create("orders", List.of(replicas));
        write(3);
    }

    private static AlterPartitionReassignmentsRequest request(@Nullable List<Integer> target) {
        return new AlterPartitionReassignmentsRequest(
                60_000,
                true,
                List.of(new AlterPartitionReassignmentsRequest.Topic(
                        "orders", List.of(new AlterPartitionReassignmentsRequest.Partition(0, target)))),
                0);
    }

    private void move(@Nullable List<Integer> target) {
        var answer = client.call(client.controller(), request(target));
        assertThat(answer.responses().get(0).partitions().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private List<Integer> replicas() {
        var stored = cluster.simulation.resultOf(new TopicStore(cluster.zooKeeper.connect()).read("orders", null));
        return stored.orElseThrow().partitions().get(0).replicas();
    }

    /** As a producer does: each record is sent again until it is acknowledged. */
    private void write(int count) {
        for (int goal = acknowledged + count, attempts = 0; acknowledged < goal; attempts++) {
            assertThat(attempts).as("attempts to write").isLessThan(count + 100);
            String outcome = cluster.simulation.resultOf(send());
            if (outcome.startsWith("NONE")) {
                assertThat(outcome).isEqualTo("NONE@" + acknowledged++);
            } else {
                cluster.simulation.runFor(1_000);
            }
        }
    }

    private CompletableFuture<String> send() {
        var batch = TestBatches.idempotent(42, 0, acknowledged, String.valueOf(acknowledged));
        return cluster.newClient()
                .startProduce(Math.max(1, cluster.leader(ORDERS)), ORDERS, ALL, batch)
                .exceptionally(failure -> "lost");
    }

    private boolean hasLog(int broker) {
        try {
            return cluster.disk(broker).list(Path.of("/data")).contains("orders-0");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void assertLivesOn(Integer... target) {
        cluster.awaitIsr(ORDERS, target);
        write(1);
        List<String> written =
                IntStream.range(0, acknowledged).mapToObj(String::valueOf).toList();
        assertThat(replicas()).containsExactly(target);
        assertThat(client.read(cluster.leader(ORDERS), ORDERS)).isEqualTo(written);
        assertThat(target)
                .allSatisfy(broker -> assertThat(cluster.logOn(broker, ORDERS)).isEqualTo(written));
        assertThat(cluster.running()).filteredOn(this::hasLog).containsExactlyInAnyOrder(target);
    }

    private void killAndForget(int broker) {
        var session = cluster.session(broker);
        cluster.kill(broker);
        session.expireSession();
    }

    @Test
    void recordsFollowAMoveToOtherBrokers() {
        begin(1, 2);

        move(List.of(3, 4));
        write(5);

        assertLivesOn(3, 4);
        assertThat(cluster.leader(ORDERS)).isEqualTo(3);
    }

    @Test
    void loneReplicaThatRemainsTakesWritesDespiteTheMinimumOfTwo() {
        begin(1, 2, 3);

        move(List.of(2));
        assertLivesOn(2);

        move(List.of(2, 4, 1));
        assertLivesOn(2, 4, 1);
    }

    @Test
    void cancellationDeletesTheCopyThatWasBegun() {
        begin(1, 2);
        cluster.network.cut(SimulatedCluster.host(3), SimulatedCluster.host(1));
        move(List.of(3, 2));
        write(2);
        assertThat(hasLog(3)).isTrue();

        move(null);

        assertLivesOn(2, 1);
    }

    @Test
    void brokerThatWasDeadDuringTheMoveDeletesItsLogWhenItReturns() {
        begin(1, 2, 3);
        killAndForget(1);
        move(List.of(4, 2, 3));
        assertLivesOn(4, 2, 3);
        assertThat(hasLog(1)).isTrue();

        cluster.start(1);

        assertLivesOn(4, 2, 3);
    }

    @Test
    void brokerThatMissedAMoveAndThenTheDeletionFreesItsDisk() {
        begin(1, 2, 3);
        killAndForget(1);
        move(List.of(2, 3));
        client.call(5, new DeleteTopicsRequest(List.of(), List.of("orders"), 60_000), 5);
        List.of(2, 3, 4).forEach(cluster::stop);

        cluster.start(1);
        cluster.simulation.runFor(1000);

        assertThat(hasLog(1)).isFalse();
        assertThat(cluster.metrics(1).logs().strays().all()).isEmpty();
        assertThat(cluster.zooKeeper.children("/rookery/removals/1")).isEmpty();
    }

    @Test
    void onlyCopyOutlivesAnAssignmentThatWasEditedByHand() {
        begin(1);
        String node = "/brokers/topics/orders";
        cluster.zooKeeper.put(node, cluster.zooKeeper.text(node).orElseThrow().replace("[1]", "[2]"));

        killAndForget(5);
        cluster.simulation.runFor(5_000);

        assertThat(cluster.logOn(1, ORDERS)).containsExactly("0", "1", "2");
    }

    @Test
    void restartedBrokerGetsItsLeadBackByItself() {
        cluster.with("auto.leader.rebalance.enable", true).with("leader.imbalance.check.interval.seconds", 30);
        begin(1, 2, 3);
        cluster.stop(1);
        write(2);

        cluster.start(1);
        cluster.simulation.runFor(40_000);

        assertThat(cluster.leader(ORDERS)).isEqualTo(1);
        assertLivesOn(1, 2, 3);
    }

    /**
     * Replays one move again and again, and kills the controller a little later each time: after every change in
     * ZooKeeper or on a disk, and at points between. It holds no replica, an old one, or a new one.
     */
    @ParameterizedTest(name = "controller {0}")
    @ValueSource(ints = {5, 1, 4})
    void controllerMayDieAtAnyPointOfAMove(int controller) {
        List<Integer> target = List.of(4, 3, 2);

        boolean hadEnded = false;
        int steps = 0;
        while (!hadEnded) {
            cluster = newCluster(controller).start(controller);
            IntStream.rangeClosed(1, 5).filter(broker -> broker != controller).forEach(cluster::start);
            client = cluster.newClient();
            acknowledged = 0;
            client.create("orders", List.of(1, 2, 3));
            write(3);

            var answer = client.send(controller, request(target), 0);
            // Its retry below must find it stored once, or not at all.
            var inFlight = send();
            runTasks(steps);
            steps += runToNextChange();
            assertThat(steps).as("tasks that the move takes").isLessThan(2_000);
            boolean wasAnswered = answer.isDone();
            hadEnded = !hasLog(1) && inFlight.isDone();
            killAndForget(controller);
            write(2);
            cluster.start(controller);
            cluster.simulation.runFor(2_000);
            client = cluster.newClient();
            if (!wasAnswered && !replicas().contains(4)) {
                move(target);
            }

            assertLivesOn(4, 3, 2);
        }
    }

    // Time may pass, so that the replay gets beyond a step that waits for a timer.
    private void runTasks(int count) {
        var left = new AtomicInteger(count);
        cluster.runUntil(() -> left.getAndDecrement() == 0);
    }

    private int runToNextChange() {
        Supplier<List<Object>> progress = () ->
                List.of(cluster.state(ORDERS), cluster.zooKeeper.text("/brokers/topics/orders"), hasLog(1), hasLog(4));
        List<Object> before = progress.get();
        int steps = 0;
        while (steps < Integer.getInteger("rookery.stride", 10)
                && progress.get().equals(before)) {
            runTasks(1);
            steps++;
        }
        return steps;
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void movesCancellationsAndCrashesInAnyOrderLoseNothing(long seed) {
        cluster = newCluster(seed);
        client = cluster.newClient();
        begin(1, 2, 3);
        Random random = cluster.simulation.random();
        List<Integer> brokers = new ArrayList<>(cluster.running());

        for (int round = 0; round < 15; round++) {
            for (int wishes = 1 + random.nextInt(3); wishes > 0; wishes--) {
                Collections.shuffle(brokers, random);
                var wish =
                        request(random.nextInt(4) == 0 ? null : List.copyOf(brokers.subList(0, 1 + random.nextInt(4))));
                brokers.forEach(broker -> cluster.newClient().send(broker, wish, 0));
                send();
                cluster.simulation.runSteps(random.nextInt(300));
            }
            int victim = 1 + random.nextInt(5);
            killAndForget(victim);
            cluster.simulation.runSteps(random.nextInt(300));
            cluster.start(victim);
            write(2);
        }
        cluster.simulation.runFor(60_000);

        client = cluster.newClient();
        assertLivesOn(replicas().toArray(Integer[]::new));
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("rookery.seeds", 10));
    }
}
