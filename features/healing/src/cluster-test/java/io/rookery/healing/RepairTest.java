package io.rookery.healing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.FetchIntactRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ScrubLogsResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import io.rookery.simulator.StoredBatch;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Bytes change on the disks of a topic that is not compacted. */
class RepairTest {
    private static final List<String> VALUES =
            IntStream.range(0, 30).mapToObj(number -> "record-" + number).toList();
    private static final long HOUR = 3_600_000;

    private final SimulatedCluster cluster =
            new SimulatedCluster(3).with("auto.leader.rebalance.enable", false).with("log.segment.bytes", 1024);
    private final RottingCluster rotting = new RottingCluster(cluster);
    private TopicPartition orders;

    @Test
    void aReaderMeetsRotOnTheLeaderAndGetsEveryRecordWithoutAnError() {
        start(1, 2, 3);
        rotting.rot(1, orders, 7);

        assertThat(consume()).isEqualTo(VALUES);
        cluster.runUntil(() -> rotting.isWhole(1, orders));
        assertThat(cluster.bytesOn(1, orders)).isEqualTo(cluster.bytesOn(2, orders));
    }

    @Test
    void onlyTheDamagedRangeCrossesTheNetwork() {
        start(1, 2);
        rotting.rot(2, orders, 7);
        Set<String> sent = new HashSet<>();
        cluster.network.onDelivery((node, frame) -> VALUES.stream()
                .filter(value -> frame.toString(StandardCharsets.ISO_8859_1).contains(value + "\0"))
                .forEach(sent::add));

        assertThat(rotting.scrub(2).findings()).containsExactly(new ScrubLogsResponse.Finding("orders", 0, 1, 0, true));

        assertThat(rotting.isWhole(2, orders)).isTrue();
        assertThat(sent).containsExactly("record-7");
    }

    @Test
    void aDamagedLeaderGivesWayAndStaysMarkedThroughARestartUntilItIsMended() {
        start(1, 2, 3);
        rotting.rot(1, orders, 7);
        Stream.of(2, 3).forEach(broker -> readersOf(broker).block());
        rotting.scrub(1);
        cluster.runUntil(() -> cluster.leader(orders) != 1);

        cluster.kill(1);
        cluster.start(1).awaitIsr(orders, 1, 2, 3);
        assertThat(rotting.isMarked(1, orders)).isTrue();
        assertThat(consume()).isEqualTo(VALUES);

        Stream.of(2, 3).forEach(broker -> readersOf(broker).unblock());
        cluster.runUntil(() -> rotting.isWhole(1, orders));
    }

    @Test
    void replicasThatAreDamagedInOverlappingPlacesMendEachOther() {
        start(1, 2, 3);
        LongStream.of(3, 4, 5, 6).forEach(offset -> rotting.rot(1, orders, offset));
        LongStream.of(2, 3, 4).forEach(offset -> rotting.rot(2, orders, offset));
        LongStream.of(5, 6, 7, 29).forEach(offset -> rotting.rot(3, orders, offset));

        for (int broker = 1; broker <= 3; broker++) {
            rotting.scrub(broker);
            assertThat(cluster.logOn(broker, orders)).isEqualTo(VALUES);
        }
    }

    @Test
    void aFollowerThatCatchesUpIsNotSentDamage() {
        start(1, 2, 3);
        cluster.stop(3);
        cluster.replaceDisk(3);
        rotting.rot(1, orders, 7);

        cluster.start(3).awaitIsr(orders, 1, 2, 3);

        assertThat(cluster.logOn(3, orders)).isEqualTo(VALUES);
    }

    @Test
    void withNoGoodCopyNothingIsCutUntilAnOperatorSkipsJustWhatIsLost() {
        start(1, 2);
        LongStream.of(3, 4, 5, 9).forEach(offset -> rotting.rot(1, orders, offset));
        rotting.rot(2, orders, 4);
        rotting.scrub(1);
        rotting.scrub(2);
        cluster.simulation.runFor(HOUR / 10);

        assertThat(rotting.damage(1)).containsExactly("4-5 no-good-copy");
        assertThat(rotting.damage(2)).containsExactly("4-5 no-good-copy");
        assertThat(cluster.newClient().read(cluster.leader(orders), orders)).isSubsetOf(VALUES.subList(0, 4));
        assertThat(rotting.skip(1, orders, 5, 6)).isEqualTo(ErrorCode.NONE);
        assertThat(rotting.damage(1)).containsExactly("4-5 no-good-copy");

        assertThat(rotting.skip(1, orders, 4, 5)).isEqualTo(ErrorCode.NONE);
        assertThat(rotting.skip(2, orders, 4, 5)).isEqualTo(ErrorCode.NONE);

        assertThat(consume())
                .isEqualTo(VALUES.stream()
                        .filter(value -> !value.equals("record-4"))
                        .toList());
        assertThat(cluster.bytesOn(1, orders)).isEqualTo(cluster.bytesOn(2, orders));
        assertThat(rotting.scrub(1).findings()).isEmpty();
        assertThat(cluster.newClient()
                        .call(1, new DescribeLogDirsRequest(List.of(), true))
                        .strayLogs())
                .singleElement()
                .matches(stray -> stray.cause().equals("damaged") && stray.size() > 0);
    }

    @Test
    void aReplicaThatIsCutInsideDamageStaysMarkedUntilItHasTheCommittedRecordsAgain() {
        start(1, 2, 3);
        cluster.cutFromPeers(1);
        cluster.newClient().produce(1, orders, 1, "uncommitted");
        cluster.runUntil(() -> cluster.leader(orders) != 1);
        cluster.settle();
        write(List.of("after"));
        for (StoredBatch stored : rotting.batches(1, orders).subList(29, 31)) {
            // Without their lengths, nothing tells where the uncommitted batch starts.
            cluster.disk(1).rot(stored.file(), stored.position() + 9, 0x40);
        }
        Stream.of(2, 3).forEach(broker -> readersOf(broker).block());

        cluster.heal();
        cluster.runUntil(() -> {
            assertThat(rotting.replica(1, orders).log().endOffset()).isGreaterThanOrEqualTo(30);
            return rotting.isMarked(1, orders);
        });
        cluster.simulation.runFor(1000);
        assertThat(rotting.isMarked(1, orders)).isTrue();
        assertThat(rotting.damage(1)).singleElement().asString().startsWith("29-30");

        Stream.of(2, 3).forEach(broker -> readersOf(broker).unblock());
        cluster.runUntil(() -> rotting.isWhole(1, orders));
        cluster.awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.bytesOn(1, orders)).isEqualTo(cluster.bytesOn(2, orders));
    }

    @Test
    void anUnreadableSectorWithoutACopyOutlivesTheRepairOfItsSegment() {
        cluster.with("log.segment.bytes", 1 << 20).start(1, 2);
        orders = cluster.newClient().create("orders", List.of(1, 2));
        List<String> values =
                VALUES.stream().map(value -> value + "x".repeat(1000)).toList();
        write(values);
        cluster.simulation.runFor(HOUR / 30);
        StoredBatch unreadable = rotting.batches(1, orders).get(20);
        rotting.rot(1, orders, 2);
        rotting.rot(2, orders, 20);
        cluster.disk(1).makeUnreadable(unreadable.file(), unreadable.position() + 100);

        rotting.scrub(1);
        assertThat(rotting.damage(1)).containsExactly("20-21 no-good-copy", "2-3 waiting");
        assertThat(rotting.skip(1, orders, 2, 3)).isEqualTo(ErrorCode.REPLICA_NOT_AVAILABLE);

        cluster.disk(1).makeUnreadable(unreadable.file(), -1);
        cluster.simulation.runFor(HOUR / 6);
        assertThat(cluster.logOn(1, orders)).isEqualTo(values);
        assertThat(cluster.logOn(2, orders)).isEqualTo(values);
    }

    @Test
    void aSkippedAbortMarkerStillEndsItsTransaction() {
        cluster.start(1);
        orders = cluster.newClient().create("orders", List.of(1));
        rotting.append(orders, TestBatches.transactional(7, 0, 0, "k=aborted"));
        rotting.append(orders, new Marker(7, (short) 0, 0, false).toBatch(TestBatches.TIMESTAMP));
        rotting.append(orders, TestBatches.transactional(7, 0, 1, "k=committed"));
        rotting.append(orders, new Marker(7, (short) 0, 0, true).toBatch(TestBatches.TIMESTAMP));
        rotting.rot(1, orders, 1);
        rotting.scrub(1);

        assertThat(rotting.skip(1, orders, 1, 2)).isEqualTo(ErrorCode.NONE);

        assertThat(rotting.committed(1, orders)).containsExactly("k=committed");
    }

    @Test
    void aRepairWaitsForABrokerThatIsDown() {
        start(1, 2);
        cluster.stop(2);
        rotting.rot(1, orders, 7);
        rotting.scrub(1);

        assertThat(rotting.ranges(1))
                .extracting(DescribeDamageResponse.Range::state, DescribeDamageResponse.Range::reason)
                .containsExactly(tuple("waiting", "Broker 2 is not running."));
        cluster.start(2).runUntil(() -> rotting.isWhole(1, orders));
    }

    @Test
    void aReplicaOfAnotherHistoryIsNoSource() {
        cluster.with("unclean.leader.election.enable", true)
                .with("min.insync.replicas", 1)
                .start(3, 1, 2);
        orders = cluster.newClient().create("orders", List.of(1, 2));
        cluster.stop(2);
        write(List.of("old-0", "old-1"));
        cluster.stop(1);
        cluster.start(2).awaitLeader(orders, 2);
        write(List.of("new-0", "new-1"));
        cluster.simulation.runFor(HOUR / 30);
        rotting.rot(2, orders, 0);
        // Broker 1 cannot cut its log, so it is asked while it still has its own records at these offsets.
        CompletionStage<?> launched = cluster.launch(1);
        launched.thenRun(() -> cluster.threads(1).diskWorkers().block());
        cluster.simulation.resultOf(launched);
        cluster.simulation.runFor(500);
        rotting.scrub(2);

        assertThat(cluster.logOn(1, orders)).containsExactly("old-0", "old-1");

        assertThat(rotting.damage(2)).containsExactly("0-1 no-good-copy");
    }

    @Test
    void noReplicaGivesWhatIsUncommittedOrOfAnotherTopic() {
        start(1, 2, 3);
        cluster.cutFromPeers(1);
        cluster.newClient().produce(1, orders, 1, "uncommitted");
        Uuid topicId = rotting.replica(1, orders).log().topicId();

        assertThat(cluster.newClient()
                        .call(1, new FetchIntactRequest("orders", 0, topicId, 30, 31, -1))
                        .errorCode())
                .isEqualTo(ErrorCode.OFFSET_NOT_AVAILABLE);
        assertThat(cluster.newClient()
                        .call(1, new FetchIntactRequest("orders", 0, new Uuid(1, 1), 0, 1, -1))
                        .errorCode())
                .isEqualTo(ErrorCode.INCONSISTENT_TOPIC_ID);
    }

    @Test
    void aMoveToAnotherDirectoryWaitsForTheRepair() {
        cluster.with("log.dirs", "/data,/more");
        start(1, 2);
        rotting.rot(2, orders, 7);

        assertThat(new StorageClient(cluster).move(2, orders, "/more")).isEqualTo(ErrorCode.NONE);
        cluster.runUntil(() -> rotting.batches(2, orders).isEmpty());

        assertThat(StoredBatch.allIn(cluster.disk(2), Path.of("/more", "orders-0")).stream()
                        .flatMap(stored -> TestBatches.values(stored.batch().bytes()).stream()))
                .isEqualTo(VALUES);
    }

    @Test
    void thePeriodicScrubIsSpreadOverItsIntervalAndGoesOnAfterRestarts() {
        cluster.with("rookery.scrub.interval.ms", HOUR).start(1, 2);
        List<TopicPartition> topics = IntStream.range(0, 10)
                .mapToObj(number -> cluster.newClient().create("topic-" + number, List.of(1, 2)))
                .toList();
        for (TopicPartition topic : topics) {
            cluster.newClient().produce(1, topic, ALL, "rots");
            cluster.newClient().produce(1, topic, ALL, "commits it");
            rotting.rot(2, topic, 0);
        }

        List<Long> mended = new ArrayList<>();
        for (int fifth = 0; fifth < 6; fifth++) {
            cluster.simulation.runFor(HOUR / 5);
            mended.add(
                    topics.stream().filter(topic -> rotting.isWhole(2, topic)).count());
            cluster.stop(2);
            cluster.start(2);
        }

        assertThat(mended).isSorted().endsWith(10L);
        assertThat(mended.get(1)).isBetween(3L, 5L);
    }

    private Simulation.Pool readersOf(int broker) {
        return cluster.threads(broker).brokerReaders();
    }

    private void start(Integer... brokers) {
        Stream.of(brokers).forEach(cluster::start);
        orders = cluster.newClient().create("orders", List.of(brokers));
        write(VALUES);
        cluster.settle();
    }

    private void write(List<String> values) {
        values.forEach(value -> assertThat(cluster.newClient().produce(cluster.leader(orders), orders, ALL, value))
                .startsWith("NONE"));
    }

    /** As a consumer would, which may be sent to another leader but accepts no other error. */
    private List<String> consume() {
        SimulatedClient client = cluster.newClient();
        List<String> values = new ArrayList<>();
        long offset = 0;
        for (int fetches = 0; offset < VALUES.size() && fetches < 100; fetches++) {
            FetchResponse.Partition answer = SimulatedClient.only(client.fetch(
                    cluster.leader(orders),
                    SimulatedClient.fetchRequest(SimulatedClient.position(orders, offset))
                            .maxWaitMs(500)
                            .minBytes(1)));
            assertThat(answer.errorCode()).isIn(ErrorCode.NONE, ErrorCode.NOT_LEADER_OR_FOLLOWER);
            ByteBuf bytes = Unpooled.buffer();
            Optional.ofNullable(answer.records()).ifPresent(records -> records.copyTo(bytes));
            answer.release();
            for (RecordBatch batch : RecordBatch.allIn(bytes)) {
                assertThat(batch.hasValidChecksum()).isTrue();
                values.addAll(TestBatches.values(batch.bytes()));
                offset = batch.lastOffset() + 1;
            }
        }
        return values;
    }
}
