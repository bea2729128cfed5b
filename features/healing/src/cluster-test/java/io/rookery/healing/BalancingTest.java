package io.rookery.healing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.healing.balance.LoadReports;
import io.rookery.healing.plan.DiskSpace;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterHealingRequest;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeLoadRequest;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Brokers with the default interval of a minute, and topics that are written and read twice in each. */
class BalancingTest {
    private static final int MINUTE_MILLIS = 60_000;
    private static final int HOUR = 60;

    // Fewer idle fetches and probes make simulated hours cheap.
    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("rookery.failover.enable", false)
            .with("replica.fetch.wait.max.ms", 10_000)
            .with("min.insync.replicas", 1)
            .with("auto.leader.rebalance.enable", false)
            .with("log.segment.bytes", 16_384)
            .with("log.retention.ms", 20 * MINUTE_MILLIS)
            .with("log.retention.check.interval.ms", MINUTE_MILLIS)
            .with("rookery.balance.hot.bytes.per.second", 50)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final Random random = new Random(1);
    private final List<TopicPartition> partitions = new ArrayList<>();
    private final Map<TopicPartition, Integer> consumers = new HashMap<>();
    private final Map<TopicPartition, Long> endOffsets = new HashMap<>();

    @Test
    void aNewBrokerIsFilledAHotAndAFullOneAreRelievedAndThenNothingMovesForHours() {
        createTopics(18);
        enable();
        runStill(HOUR / 2);

        cluster.start(4);
        runUntilStill(() -> held(4).size() >= 8 && led(4).size() >= 4);
        assertThat(status()).containsPattern("broker 4 has few replicas: \\d, against \\d+ on broker");

        List<TopicPartition> hot = led(2);
        hot.forEach(id -> consumers.put(id, 8));
        List<List<TopicPartition>> holdings = holdings();
        runUntilStill(() -> led(2).stream().filter(hot::contains).count() <= 2);
        assertThat(status()).containsPattern("broker 2 carries \\d+% of the mean traffic");
        assertThat(holdings()).as("changes of leader were enough").isEqualTo(holdings);

        cluster.disk(3).resize(disk(3).usedBytes() * 100 / 88);
        runUntilStill(() -> disk(3).usedBytes() < 0.78 * disk(3).totalBytes());
        assertThat(status()).containsPattern("the disk of broker 3 is 8\\d% full");

        runStill(3 * HOUR);
        assertThat(new HttpReader(cluster, 1).metrics())
                .containsEntry("rookery_balancing_partitions", 0.0)
                .containsEntry("rookery_balance_overloaded_brokers", 0.0)
                .hasEntrySatisfying(
                        "rookery_balanced_partitions_total",
                        count -> assertThat(count).isBetween(10.0, 30.0));
    }

    @Test
    void itActsOnlyWhileItIsOnAndNotPausedAndLeavesADrainedBrokerEmpty() {
        createTopics(9);
        cluster.start(4, 5);
        runStill(15);

        alter(AlterHealingRequest.builder().drain(List.of(5)).pause(""));
        enable();
        runStill(15);

        alter(AlterHealingRequest.builder().resume(true));
        runUntilStill(() -> held(4).size() >= 4);
        assertThat(held(5)).isEmpty();

        new ConfigClient(cluster).alter(1, "edit broker - set:rookery.balance.enable=false");
        alter(AlterHealingRequest.builder().giveBack(List.of(5)));
        runStill(15);
    }

    @Test
    void itWaitsForABrokerThatIsDownAndForSomebodysReassignment() {
        createTopics(9);
        TopicPartition theirs = createLarge("theirs", 1, 2);
        cluster.start(4);
        cluster.stop(3);
        enable();
        runStill(15);
        assertThat(status()).contains("Balancing waits until every replica is in sync");

        stallCopies(theirs);
        cluster.start(3);
        run(1);
        assertThat(new ControllerClient(client, 1).move("theirs", 0, "1,3")).isEqualTo("NONE");
        run(1);
        assertThat(new ControllerClient(client, 1).moves(null)).contains("theirs");
        runStill(15);
        assertThat(status()).contains("Balancing waits for other reassignments");

        new ControllerClient(client, 1).cancel("theirs");
        runUntilStill(() -> held(4).size() >= 4);
    }

    @Test
    void aCopyIsGivenUpWhenItsBrokerDiesAndANewControllerGoesOn() {
        IntStream.range(0, 8).forEach(index -> createLarge("large" + index, 1 + index % 3, 1 + (index + 1) % 3));
        new ConfigClient(cluster).alter(1, "edit broker - set:rookery.heal.throttle.bytes.per.second=100");
        cluster.start(4);
        enable();
        run(11);
        assertThat(new ControllerClient(client, 1).moves(null)).as(status()).contains("+[4]");

        cluster.kill(4);
        run(2);
        assertThat(new ControllerClient(client, 1).moves(null)).isEmpty();
        assertThat(status()).contains("the copy on broker 4 is offline");

        new ConfigClient(cluster).alter(1, "edit broker - delete:rookery.heal.throttle.bytes.per.second");
        cluster.stop(1);
        cluster.start(1, 4);
        runUntilStill(() -> snapshot().values().stream()
                        .filter(partition -> partition.isr().contains(4))
                        .count()
                == 4);
    }

    @Test
    void aBrokerThatCannotBeRelievedIsNamed() {
        partitions.add(client.create("everywhere", List.of(1, 2, 3)));
        enable();
        run(10);
        cluster.disk(3).resize(disk(3).usedBytes() * 100 / 88);
        partitions.clear();
        run(2);

        assertThat(status()).contains("The disk of broker 3 is nearly full, and no move of its replicas would help");
        assertThat(new HttpReader(cluster, 1).metrics()).containsEntry("rookery_balance_overloaded_brokers", 1.0);
    }

    @Test
    void brokersTellTheirTrafficAndTheRoomThatDeletedLogsWillFree() {
        TopicPartition id = client.create("measured", List.of(1, 2));
        cluster.awaitLeader(id, 1);
        LoadReports before = load(1);
        client.produce(1, id, ALL, "x".repeat(10_000));
        client.read(1, id);
        client.read(1, id);
        cluster.simulation.runFor(10_000);

        Traffic traffic = load(1).trafficSince(before).get(id);
        assertThat(traffic.bytesIn()).isBetween(990L, 1020L);
        assertThat(traffic.bytesOut()).isBetween(1980L, 2040L);
        assertThat(load(2).brokers().get(2).topics()).isEmpty();

        new ControllerClient(client, 1).move("measured", 0, "1,3");
        cluster.simulation.runFor(5000);
        assertThat(disk(2).freeBytes() - disk(2).usableBytes())
                .isEqualTo(cluster.bytesOn(1, id).readableBytes());
        cluster.simulation.runFor(MINUTE_MILLIS);
        assertThat(disk(2).freeBytes()).isEqualTo(disk(2).usableBytes());
    }

    private void createTopics(int count) {
        for (int index = 0; index < count; index++) {
            int leader = index % 3;
            partitions.add(client.create("topic" + index, List.of(1 + leader, 1 + (leader + 1 + index / 3 % 2) % 3)));
        }
        cluster.settle();
    }

    private TopicPartition createLarge(String topic, int leader, int follower) {
        TopicPartition id = client.create(topic, List.of(leader, follower), "retention.ms=-1");
        cluster.awaitLeader(id, leader);
        IntStream.range(0, 20).forEach(index -> client.produce(leader, id, ALL, "x".repeat(10_000)));
        return id;
    }

    private void stallCopies(TopicPartition id) {
        var settings = new ConfigClient(cluster);
        settings.alter(1, "edit topic " + id.topic() + " set:leader.replication.throttled.replicas=*");
        settings.alter(1, "edit broker 1 set:leader.replication.throttled.rate=0");
    }

    private void enable() {
        new ConfigClient(cluster).alter(1, "edit broker - set:rookery.balance.enable=true");
    }

    private void alter(AlterHealingRequest.Builder change) {
        assertThat(client.call(client.controller(), change.build()).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private String status() {
        return client.call(client.controller(), DescribeHealingRequest.DEFAULT).toString();
    }

    /** The goal must be reached within the hour, and still hold once ten minutes have passed without a change. */
    private void runUntilStill(BooleanSupplier goal) {
        int stillMinutes = 0;
        for (int minutes = 0; minutes < HOUR && (stillMinutes < 10 || !goal.getAsBoolean()); minutes++) {
            var before = snapshot();
            run(1);
            stillMinutes = snapshot().equals(before) ? stillMinutes + 1 : 0;
        }
        assertThat(goal.getAsBoolean()).as(status()).isTrue();
        assertThat(stillMinutes).isGreaterThanOrEqualTo(10);
    }

    /** The epochs would show a partition that has left and come back. */
    private void runStill(int minutes) {
        var before = snapshot();
        run(minutes);
        assertThat(snapshot()).as(status()).isEqualTo(before);
    }

    private void run(int minutes) {
        for (int round = 0; round < 2 * minutes; round++) {
            partitions.forEach(this::writeAndRead);
            cluster.simulation.runFor(MINUTE_MILLIS / 2);
        }
    }

    /** Each record follows the one before, wherever the partition has been meanwhile. */
    private void writeAndRead(TopicPartition id) {
        long offset = endOffsets.merge(id, 1L, Long::sum) - 1;
        String value = offset + "x".repeat(random.nextInt(500, 1500));
        cluster.simulation.runReady();
        int leader = cluster.leader(id);
        assertThat(client.produce(leader, id, ALL, value)).isEqualTo("NONE@" + offset);
        for (int consumer = 0; consumer < consumers.getOrDefault(id, 1); consumer++) {
            assertThat(SimulatedClient.values(only(client.fetch(leader, fetchRequest(position(id, offset))))))
                    .containsExactly(value);
        }
    }

    private Map<TopicPartition, PartitionMetadata> snapshot() {
        var known = cluster.metrics(2).metadata().snapshot();
        Map<TopicPartition, PartitionMetadata> all = new HashMap<>();
        known.partitionIds().forEach(id -> all.put(id, known.partition(id).orElseThrow()));
        return all;
    }

    private List<TopicPartition> held(int broker) {
        return partitions.stream()
                .filter(id -> cluster.isr(id).contains(broker))
                .toList();
    }

    private List<List<TopicPartition>> holdings() {
        return cluster.running().stream().map(this::held).toList();
    }

    private List<TopicPartition> led(int broker) {
        return partitions.stream().filter(id -> cluster.leader(id) == broker).toList();
    }

    private LoadReports load(int broker) {
        return new LoadReports(Map.of(broker, client.call(broker, DescribeLoadRequest.DEFAULT)));
    }

    private DiskSpace disk(int broker) {
        return load(broker).disk(broker).orElseThrow();
    }
}
