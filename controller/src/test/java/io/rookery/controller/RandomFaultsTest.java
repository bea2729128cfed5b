package io.rookery.controller;

import static io.rookery.controller.TestCluster.topicRequest;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.Timer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

/** Faults and requests at random, with no pause for the controller to catch up. When they stop, all must agree. */
class RandomFaultsTest {
    private static final int BROKERS = 4;

    // A controller answers its own faults by logging and resigning, which would heal the cluster and hide them.
    private final Logger log = (Logger) LoggerFactory.getLogger("io.rookery");
    private final ListAppender<ILoggingEvent> errors = new ListAppender<>();

    @BeforeEach
    void collectErrors() {
        errors.start();
        log.addAppender(errors);
    }

    @AfterEach
    void expectNoErrors() {
        log.detachAppender(errors);
        assertThat(errors.list).isEmpty();
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void clusterHeals(long seed) {
        var cluster = new TestCluster(seed).start(1, 2, 3, 4);
        Random random = cluster.simulation.random();
        for (int step = 0; step < 120; step++) {
            act(cluster, 1 + random.nextInt(BROKERS), "t" + random.nextInt(4), random);
            var tasks = new AtomicInteger(random.nextInt(60));
            // A timer, so that there is always a next task.
            Timer ticking = cluster.simulation.newScheduler().every(1 + random.nextInt(400), Runnable::run, () -> {});
            cluster.simulation.runUntil(() -> tasks.decrementAndGet() < 0);
            ticking.cancel();
        }

        // Lets the brokers that are shutting down finish.
        cluster.settle();
        cluster.brokers.values().forEach(broker -> broker.registry.heal());
        IntStream.rangeClosed(1, BROKERS)
                .filter(id -> !cluster.brokers.containsKey(id))
                .forEach(cluster::launch);
        cluster.simulation.runFor(60_000);

        assertThat(cluster.zooKeeper.children("/admin/delete_topics")).isEmpty();
        assertAgreement(cluster);
    }

    private static void act(TestCluster cluster, int id, String topic, Random random) {
        FakeBroker broker = cluster.broker(id);
        if (broker == null) {
            cluster.launch(id);
            return;
        }
        Stream<Controller> everyone = cluster.brokers.values().stream().map(each -> each.controller);
        switch (random.nextInt(14)) {
            case 0 -> cluster.crash(id).registry.expireSession();
            case 1 -> broker.registry.expireSession();
            case 2 -> broker.registry.abandonSession();
            case 3 -> broker.registry.cutOff();
            case 4, 5, 6 -> cluster.brokers.values().forEach(each -> each.registry.heal());
            case 7, 8 -> cluster.brokers.values().forEach(each -> each.registry.loseNextReply("/"));
            case 9 -> broker.creator.create(topic, 2, 2, Map.of());
            case 10 ->
                everyone.forEach(
                        each -> each.deleteTopics(new DeleteTopicsRequest(List.of(), List.of(topic), 1_000), 5));
            case 11 -> {
                var request = new ControlledShutdownRequest(id, broker.epoch());
                everyone.forEach(each -> each.controlledShutdown(request));
                broker.process.after(
                        random.nextInt(50), () -> cluster.crash(id).registry.expireSession());
            }
            default ->
                everyone.forEach(each -> each.createTopics(new CreateTopicsRequest(
                        List.of(topicRequest(topic, 3, 2).build()), 1_000, false)));
        }
    }

    private static void assertAgreement(TestCluster cluster) {
        Map<TopicPartition, Integer> leaders = new TreeMap<>();
        Map<Integer, Map<TopicPartition, Uuid>> logs = new TreeMap<>();
        for (String topic : cluster.zooKeeper.children("/brokers/topics")) {
            TopicLayout layout = cluster.layout(topic);
            layout.partitions().forEach((index, assignment) -> {
                var partition = new TopicPartition(topic, index);
                PartitionState state = cluster.state(partition).orElseThrow();
                assertThat(state.isr()).contains(state.leader());
                leaders.put(partition, state.leader());
                for (int replica : assignment.replicas()) {
                    logs.computeIfAbsent(replica, key -> new TreeMap<>()).put(partition, layout.id());
                    assertThat(cluster.broker(replica).roles.get(partition).leaderEpoch())
                            .isEqualTo(state.leaderEpoch());
                }
            });
        }
        for (FakeBroker broker : cluster.brokers.values()) {
            assertThat(broker.liveBrokers).isEqualTo(List.copyOf(cluster.brokers.keySet()));
            assertThat(broker.logs).isEqualTo(logs.getOrDefault(broker.id, Map.of()));
            assertThat(broker.metadata.keySet()).isEqualTo(leaders.keySet());
            broker.metadata.forEach(
                    (partition, state) -> assertThat(state.leader()).isEqualTo(leaders.get(partition)));
        }
    }
}
