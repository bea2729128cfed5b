package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Log;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An acks=all write that rests on one machine is on its disk before it is acknowledged. */
class PowerCutTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final SimulatedCluster cluster = new SimulatedCluster(5)
            .withoutReplicationSettings()
            .with("offsets.topic.num.partitions", 1)
            .with("transaction.state.log.num.partitions", 1);
    private SimulatedClient client = cluster.newClient();

    static IntStream seeds() {
        return IntStream.range(0, 8);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void oneReplicaKeepsWhatItAcknowledgedInANewLogAndInNewSegments(int seed) {
        cluster.start(1);
        client.create("orders", List.of(1), "segment.bytes=200");
        List<String> written = write(1, seed + 1);

        cutPower(seed, 1);

        assertThat(readFromLeader()).isEqualTo(written);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void soDoOffsetsAndTransactionState(int seed) {
        cluster.start(1);
        client.create("orders", List.of(1));
        for (byte type = 0; type < 2; type++) {
            client.call(
                    1,
                    FindCoordinatorRequest.builder()
                            .keyType(type)
                            .coordinatorKeys(List.of("any"))
                            .build());
        }
        cluster.simulation.runFor(1000);
        var init = InitProducerIdRequest.builder()
                .transactionalId("shop")
                .transactionTimeoutMs(60_000)
                .build();
        long producerId = client.call(1, init).producerId();
        var position = new OffsetCommitRequest.Topic(
                "orders", Uuid.ZERO, List.of(new OffsetCommitRequest.Partition(0, 5, -1, -1, "")));
        var committed = client.call(
                1,
                OffsetCommitRequest.builder()
                        .groupId("billing")
                        .topics(List.of(position))
                        .build());
        assertThat(committed.topics().get(0).partitions().get(0).errorCode()).isEqualTo(ErrorCode.NONE);

        cutPower(seed, 1);

        var fetch = OffsetFetchRequest.builder()
                .groupId("billing")
                .topics(List.of(new OffsetFetchRequest.Topic("orders", Uuid.ZERO, List.of(0))));
        assertThat(client.call(1, fetch.build(), 7)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .committedOffset())
                .isEqualTo(5);
        var again = client.call(1, init);
        assertThat(again.producerId()).isEqualTo(producerId);
        assertThat(again.producerEpoch()).isEqualTo((short) 1);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aWriteThatWaitsWhileTheIsrShrinksToTheLeaderIsSynced(int seed) {
        cluster.start(1, 2);
        client.create("orders", List.of(1, 2));
        cluster.threads(2).pause();
        assertThat(client.produce(1, ORDERS, ALL, "waited")).isEqualTo("NONE@0");
        assertThat(cluster.isr(ORDERS)).containsExactly(1);
        cluster.kill(2);

        cutPower(seed, 1);

        assertThat(readFromLeader()).containsExactly("waited");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aReplicaThatIsLeftAloneSyncsWhatTwoHadAcknowledged(int seed) {
        cluster.start(1, 2);
        client.create("orders", List.of(2, 1));
        List<String> written = write(2, 5);
        cluster.stop(2);
        cluster.awaitIsr(ORDERS, 1);

        cutPower(seed, 1);

        assertThat(readFromLeader()).isEqualTo(written);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whenReplicasThatShareAMachineLosePowerTheSyncedLogLeads(int seed) {
        cluster.with("rookery.flush.before.ack", "always").start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3));
        List<String> written = write(1, 5);
        if (seed % 2 == 0) {
            // Its successor must then be the one with the synced log.
            cluster.stop(1);
            cluster.awaitIsr(ORDERS, 2, 3);
            cutPower(seed, 3, 2);
        } else {
            cutPower(seed, 3, 2, 1);
        }

        assertThat(readFromLeader()).isEqualTo(written);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theOnlyReplicaIsOnItsNewDiskBeforeAMoveEnds(int seed) {
        cluster.start(1, 2);
        client.create("orders", List.of(1));
        List<String> written = write(1, 5);
        var target = new AlterPartitionReassignmentsRequest.Topic(
                "orders", List.of(new AlterPartitionReassignmentsRequest.Partition(0, List.of(2))));
        client.send(1, new AlterPartitionReassignmentsRequest(0, true, List.of(target), 0), 0);
        // The machine stands still from the moment that it is in sync, so it never gets to sync as the leader.
        cluster.simulation.afterEachTask(() -> {
            if (cluster.isr(ORDERS).contains(2)) {
                cluster.threads(2).pause();
            }
        });
        cluster.runUntil(() -> cluster.leader(ORDERS) == 2);
        cluster.simulation.afterEachTask(() -> {});

        cutPower(seed, 2);

        assertThat(readFromLeader()).isEqualTo(written);
    }

    @Test
    void writesThatWaitTogetherShareASync() {
        cluster.start(1);
        client.create("orders", List.of(1));
        write(1, 1);
        var syncs = new AtomicInteger();
        cluster.disk(1).failWhen((operation, path) -> {
            if (operation == MemoryDisk.Operation.SYNC && path.startsWith("/data/orders-0")) {
                syncs.incrementAndGet();
            }
            return false;
        });
        cluster.threads(1).stallFor(() -> 5);

        // Appended directly, so that no worker gets its turn between them.
        Replica leader = cluster.metrics(1).replicas().get(ORDERS);
        var outcomes = IntStream.range(0, 100)
                .mapToObj(index -> leader.append(
                                TestBatches.at(cluster.simulation.wallMillis(), "v"),
                                true,
                                LeaderAndEpoch.NO_EPOCH,
                                ProducerRequirements.CLIENT)
                        .outcome())
                .toList();

        assertThat(outcomes).noneMatch(CompletableFuture::isDone);
        assertThat(outcomes)
                .allSatisfy(outcome ->
                        assertThat(cluster.simulation.resultOf(outcome)).isEqualTo(ErrorCode.NONE));
        assertThat(syncs).hasValue(1);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withFlushMessagesEveryReplicaHasSyncedWhatIsAcknowledged(int seed) {
        cluster.start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3), "flush.messages=1");
        List<String> written = new ArrayList<>();
        for (int offset = 0; offset < 20 + seed; offset++) {
            written.addAll(write(1, 1));
            assertThat(List.of(1, 2, 3)).allMatch(broker -> logOn(broker).flushedOffset() == written.size());
        }

        cutPower(seed, 3, 2, 1);

        assertThat(readFromLeader()).isEqualTo(written);
    }

    @Test
    void aLeaderSyncsWhileItsLastFollowerDoesAndIsWaitedFor() {
        cluster.start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3), "flush.messages=1");
        write(1, 1);
        cluster.threads(3).diskWorkers().block();

        var first = client.startProduce(1, ORDERS, ALL, TestBatches.at(cluster.simulation.wallMillis(), "a"));
        cluster.runUntil(() -> logOn(1).flushedOffset() == 2);
        var second = client.startProduce(1, ORDERS, ALL, TestBatches.at(cluster.simulation.wallMillis(), "b"));
        cluster.runUntil(() -> logOn(2).flushedOffset() == 3);
        cluster.simulation.runFor(50);

        assertThat(first).isNotDone();
        assertThat(logOn(1).flushedOffset()).as("3 has yet to be sent b").isEqualTo(2);
        cluster.threads(1).diskWorkers().block();
        cluster.threads(3).diskWorkers().unblock();
        cluster.runUntil(() -> logOn(1).highWatermark() == 3);
        cluster.simulation.runFor(50);
        assertThat(first).isCompletedWithValue("NONE@1");
        assertThat(second).isNotDone();
        cluster.threads(1).diskWorkers().unblock();
        assertThat(cluster.simulation.resultOf(second)).isEqualTo("NONE@2");
    }

    @Test
    void aSyncThatFailsIsNoAcknowledgement() {
        cluster.start(1);
        client.create("orders", List.of(1));
        cluster.disk(1).failWhen((operation, path) -> operation == MemoryDisk.Operation.SYNC);

        assertThat(client.produce(1, ORDERS, ALL, "lost")).startsWith("KAFKA_STORAGE_ERROR");
    }

    @ParameterizedTest
    @ValueSource(strings = {"same fetcher", "new term", "other fetchers"})
    void aFollowerAcknowledgesNothingUntilTheSyncThatIsDueSucceeds(String change) {
        cluster.start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3), "flush.messages=2");
        write(1, 1);
        Log copy = cluster.metrics(2).logs().find(ORDERS).orElseThrow();
        // A log's first sync must open its directory.
        cluster.disk(2).runOutOf(DiskShortage.DESCRIPTORS);
        var write = client.startProduce(1, ORDERS, ALL, TestBatches.at(cluster.simulation.wallMillis(), "a"));
        cluster.runUntil(() -> copy.endOffset() == 2);

        if (change.equals("new term")) {
            cluster.stop(3);
        } else if (change.equals("other fetchers")) {
            var configs = new ConfigClient(cluster);
            List.of(2, 3).forEach(count -> configs.alter(1, "edit broker - set:num.replica.fetchers=" + count));
        }
        cluster.simulation.runFor(2000);

        assertThat(copy.flushedOffset()).isZero();
        assertThat(write).isNotDone();
        cluster.disk(2).runOutOf(null);
        assertThat(cluster.simulation.resultOf(write)).isEqualTo("NONE@1");
        assertThat(copy.flushedOffset()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"3, alone, -1", "2, alone, -1", "1, alone, 1", "1, never, -1"})
    void otherWritesAreNotSynced(int replicas, String setting, int acks) {
        cluster.with("rookery.flush.before.ack", setting).start(1, 2, 3);
        client.create("orders", List.of(1, 2, 3).subList(0, replicas));
        for (int broker = 1; broker <= 3; broker++) {
            cluster.disk(broker)
                    .failWhen((operation, path) ->
                            operation == MemoryDisk.Operation.SYNC && path.startsWith("/data/orders-0"));
        }

        assertThat(client.produce(1, ORDERS, acks, "first")).isEqualTo("NONE@0");
        assertThat(client.produce(1, ORDERS, acks, "second")).isEqualTo("NONE@1");
    }

    private Log logOn(int broker) {
        return cluster.metrics(broker).logs().find(ORDERS).orElseThrow();
    }

    private List<String> write(int leader, int count) {
        List<String> values =
                IntStream.range(0, count).mapToObj(index -> "value " + index).toList();
        values.forEach(
                value -> assertThat(client.produce(leader, ORDERS, ALL, value)).startsWith("NONE"));
        return values;
    }

    /** All at one moment. They start again in the order given. */
    private void cutPower(int seed, int... brokers) {
        var random = new Random(new SplittableRandom(seed).nextLong());
        for (int broker : brokers) {
            cluster.kill(broker);
            cluster.disk(broker).crash(random);
        }
        cluster.simulation.runFor(30_000);
        cluster.start(brokers).simulation.runFor(5000);
        client = cluster.newClient();
    }

    private List<String> readFromLeader() {
        int leader = cluster.leader(ORDERS);
        long end = client.listOffset(leader, ORDERS, -1).offset();
        List<String> values = new ArrayList<>();
        // A fetch returns one segment at most.
        while (values.size() < end) {
            List<String> next =
                    SimulatedClient.values(only(client.fetch(leader, fetchRequest(position(ORDERS, values.size())))));
            assertThat(next).isNotEmpty();
            values.addAll(next);
        }
        return values;
    }
}
