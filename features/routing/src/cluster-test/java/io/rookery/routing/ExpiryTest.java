package io.rookery.routing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static io.rookery.simulator.SimulatedClient.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExpiryTest {
    private static final String ENABLED = "rookery.record.ttl.enable=true";
    private static final String SHORT = " rookery-ttl-ms=1000";

    private final SimulatedCluster cluster = new SimulatedCluster(4)
            .with("replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector")
            .with("transaction.partition.verification.enable", false)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final ConfigClient configs = new ConfigClient(cluster);
    private final TopicPartition offers = client.create("offers", List.of(1, 2, 3), ENABLED, "retention.ms=-1");

    @ParameterizedTest
    @EnumSource
    void aRecordIsServedUntilItsTimeIsUpByEveryReplica(Codec codec) {
        write(codec, "a" + SHORT, "b", "c" + SHORT);
        write(codec, "d" + SHORT);
        write(codec, "e rookery-ttl-ms=5000");
        cluster.simulation.runFor(900);
        assertThat(client.read(1, offers)).containsExactly("a", "b", "c", "d", "e");

        cluster.simulation.runFor(100);

        for (int broker : List.of(1, 2, 3)) {
            assertThat(shapeOf(fetch(broker, 0, 12))).containsExactly("0-1 [b]", "4-4 [e]");
            assertThat(cluster.bytesOn(broker, offers)).isEqualTo(cluster.bytesOn(1, offers));
        }
    }

    @Test
    void aNewLeaderAndARebuiltReplicaKnowTheSameTimes() {
        write(Codec.NONE, "a" + SHORT, "b rookery-ttl-ms=60000");
        cluster.stop(3);
        cluster.replaceDisk(3);
        cluster.simulation.runFor(2000);
        cluster.start(3);
        cluster.awaitIsr(offers, 1, 2, 3);
        cluster.stop(1);
        cluster.awaitLeader(offers, 2);

        assertThat(cluster.logOn(3, offers)).containsExactly("a", "b");
        assertThat(client.read(2, offers)).containsExactly("b");
        cluster.simulation.runFor(60_000);
        assertThat(shapeOf(fetch(3, 0, 12))).containsExactly("1-1 marker");
    }

    @Test
    void everyVersionIsMovedToTheEndInAWayThatItsClientsSurvive() {
        write(Codec.NONE, "a", "b" + SHORT);
        write(Codec.NONE, "c" + SHORT, "d" + SHORT);
        cluster.simulation.runFor(1000);

        assertThat(shapeOf(fetch(1, 0, 5))).containsExactly("0-0 [a]", "3-3 marker");
        assertThat(shapeOf(fetch(1, 1, 11))).containsExactly("3-3 marker");
        assertThat(shapeOf(fetch(1, 0, 4))).containsExactly("0-0 [a]", "3-3 []");
        assertThat(shapeOf(fetch(1, 2, 4))).containsExactly("1-1 [c]", "3-3 []");
        assertThat(values(fetch(1, 0, 3))).containsExactly("a");
    }

    @Test
    void version4IsNotToldOfABatchThatEndsAtOffset0() {
        String large = "x".repeat(700_000);
        write(Codec.NONE, large + SHORT);
        cluster.simulation.runFor(1000);
        assertThat(shapeOf(fetch(1, 0, 4))).isEmpty();

        write(Codec.NONE, large + " rookery-ttl-ms=0");

        assertThat(shapeOf(fetch(1, 0, 4))).containsExactly("-1--1 [" + large + "]", "1-1 []");
        assertThat(counted(1)).isEqualTo(2);
    }

    @Test
    void aLongRunIsPassedInStepsAndEachRecordIsCountedOnce() {
        writeLongRun();
        write(Codec.NONE, "live");
        long offset = 0;
        List<String> seen = new ArrayList<>();
        int fetches = 0;

        for (; offset < 61; fetches++) {
            for (RecordBatch batch : batchesOf(fetch(1, offset, 12))) {
                seen.addAll(batch.isControl() ? List.of() : TestBatches.values(batch.bytes()));
                offset = batch.lastOffset() + 1;
            }
        }

        assertThat(seen).containsExactly("live");
        assertThat(fetches).isBetween(6, 12);
        assertThat(counted(1)).isEqualTo(60);
    }

    @Test
    void anOldConsumerWaitsBehindALongRunForTheNextRecord() {
        writeLongRun();
        assertThat(values(fetch(1, 0, 3))).isEmpty();
        var waiting = cluster.newClient()
                .send(
                        1,
                        fetchRequest(position(offers, 0))
                                .minBytes(1)
                                .maxWaitMs(10_000)
                                .build(),
                        3);
        cluster.simulation.runFor(5000);
        assertThat(waiting).isNotDone();

        write(Codec.NONE, "late rookery-ttl-ms=0", "live");

        assertThat(values(only(cluster.simulation.resultOf(waiting)))).containsExactly("live");
        configs.alter(1, "edit topic offers delete:rookery.record.ttl.enable");
        cluster.simulation.runFor(100);
        assertThat(values(fetch(1, 0, 3))).hasSizeGreaterThan(2);
    }

    @Test
    void aWaitingFetchOfASessionLosesWhatExpiresMeanwhile() {
        SimulatedClient reader = cluster.newClient();
        int session = reader.fetch(1, fetchRequest(position(offers, 0)).sessionEpoch(0))
                .sessionId();
        var waiting = reader.send(
                1,
                fetchRequest()
                        .sessionId(session)
                        .sessionEpoch(1)
                        .minBytes(10_000)
                        .maxWaitMs(3000)
                        .build(),
                12);
        write(Codec.GZIP, "gone rookery-ttl-ms=0", "soon" + SHORT);
        write(Codec.NONE, "kept");
        cluster.simulation.runFor(1500);
        write(Codec.NONE, "also");

        assertThat(values(only(cluster.simulation.resultOf(waiting)))).containsExactly("kept", "also");
        assertThat(counted(1)).isEqualTo(2);
    }

    @Test
    void aCommittedReaderGetsNeitherExpiredNorAbortedRecords() {
        inTransaction(7, "aborted" + SHORT, "aborted");
        inTransaction(8, "expired" + SHORT, "committed");
        end(7, false);
        end(8, true);
        inTransaction(9, "open" + SHORT);
        FetchRequest.Builder committed = fetchRequest(position(offers, 0)).isolationLevel((byte) 1);
        FetchResponse.Partition whole = only(client.fetch(1, committed));
        assertThat(whole.abortedTransactions()).hasSize(1);
        assertThat(shapeOf(whole)).hasSize(4);
        cluster.simulation.runFor(1000);

        FetchResponse.Partition filtered = only(client.fetch(1, committed));

        assertThat(filtered.abortedTransactions()).isEmpty();
        assertThat(shapeOf(filtered)).containsExactly("2-3 [committed]", "4-4 marker", "5-5 marker");
        assertThat(counted(1)).isEqualTo(1);
    }

    @Test
    void recordsAreExaminedOffTheEventLoopsAndOnlyOnSuchTopics() {
        TopicPartition plain = client.create("plain", List.of(1, 2, 3));
        ByteBuf sent =
                TestBatches.withHeaders(Codec.NONE, 5, "a rookery-ttl-ms=never").build();
        client.produce(1, plain, ALL, sent.copy());
        write(Codec.NONE, "b");
        cluster.threads(1).clientReaders().block();

        var waiting =
                cluster.newClient().send(1, fetchRequest(position(offers, 0)).build(), 12);

        assertThat(batchesOf(only(client.fetch(1, fetchRequest(position(plain, 0)))))
                        .get(0)
                        .bytes()
                        .skipBytes(16))
                .isEqualTo(sent.skipBytes(16));
        assertThat(shapeOf(fetch(1, 1, 12))).isEmpty();
        assertThat(waiting).isNotDone();
        cluster.threads(1).clientReaders().unblock();
        assertThat(values(only(cluster.simulation.resultOf(waiting)))).containsExactly("b");
    }

    @Test
    void aDefaultAppliesToEarlierRecordsByTheirTimestampsAndCanBeTakenBack() {
        write(Codec.NONE, "earlier");
        configs.alter(2, "edit topic offers set:rookery.record.ttl.ms=60000");
        cluster.simulation.runFor(100);
        write(Codec.NONE, "later");
        assertThat(client.read(1, offers)).containsExactly("later");

        configs.alter(2, "edit topic offers set:rookery.record.ttl.enable=false");
        cluster.simulation.runFor(100);

        assertThat(client.read(1, offers)).containsExactly("earlier", "later");
    }

    @Test
    void aMalformedHeaderIsRefusedWithItsName() {
        ByteBuf batch = TestBatches.withHeaders(Codec.NONE, 5, "a", "b rookery-ttl-ms=1h")
                .build();

        ProduceResponse.Partition answer = only(client.call(1, SimulatedClient.produceRequest(offers, ALL, batch)));

        assertThat(answer.errorCode()).isEqualTo(ErrorCode.INVALID_RECORD);
        assertThat(answer.errorMessage()).contains("record 1", "rookery-ttl-ms", "'1h'");
    }

    @Test
    void settingsThatWouldHarmOrDoNothingAreRefused() {
        client.create("table", List.of(1), "cleanup.policy=compact");

        assertThat(configs.outcome(2, "edit topic table set:" + ENABLED).message())
                .contains("compaction");
        assertThat(configs.outcome(2, "edit? topic offers append:cleanup.policy=compact")
                        .message())
                .contains("compaction");
        assertThat(configs.outcome(2, "edit topic table set:rookery.record.ttl.ms=5")
                        .message())
                .contains("no effect");
        assertThat(create("rookery.record.ttl.enable", "true", "cleanup.policy", "compact,delete"))
                .contains("compaction");

        configs.alter(1, "edit broker - set:log.cleanup.policy=compact");
        configs.alter(1, "edit topic offers set:retention.ms=5");
    }

    @Test
    void theSettingsWaitForTheFeatureSwitch() {
        client.create("plain", List.of(1));
        cluster.zooKeeper.put("/rookery/features", "{\"version\":1,\"enabled\":false,\"epoch\":2}");
        cluster.simulation.runFor(100);

        assertThat(configs.outcome(2, "edit topic plain set:" + ENABLED).message())
                .contains("takeover finish");
        assertThat(create("rookery.record.ttl.enable", "true", "retention.ms", "5"))
                .contains("takeover finish");
        assertThat(configs.call(1, "describe topic plain")).doesNotContain("rookery.record");
        assertThat(configs.value(1, "topic offers rookery.record.ttl.enable")).isEqualTo("true TOPIC");
    }

    private String create(String key, String value, String otherKey, String otherValue) {
        var topic = ControllerClient.topic("new", 1, 1)
                .configs(List.of(
                        new CreateTopicsRequest.Config(key, value),
                        new CreateTopicsRequest.Config(otherKey, otherValue)));
        CreateTopicsResponse.Topic answer =
                new ControllerClient(client, 1).created(topic).get(0);
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.INVALID_CONFIG);
        return answer.errorMessage();
    }

    /** The producer's clock is years behind, so only the broker's can make these tests pass. */
    private void write(Codec codec, String... entries) {
        assertThat(client.produce(
                        1,
                        offers,
                        ALL,
                        TestBatches.withHeaders(codec, 5, entries).build()))
                .startsWith("NONE");
    }

    /** Of 60 records and 6 MB. */
    private void writeLongRun() {
        String entry = "x".repeat(100_000) + SHORT;
        for (int batch = 0; batch < 20; batch++) {
            write(Codec.NONE, entry, entry, entry);
        }
        cluster.simulation.runFor(1000);
    }

    private void inTransaction(long producerId, String... entries) {
        ByteBuf batch = TestBatches.withHeaders(Codec.NONE, cluster.simulation.wallMillis(), entries)
                .producer(producerId, (short) 0, 0)
                .transactional()
                .build();
        ProduceRequest request = SimulatedClient.produceRequest(offers, ALL, batch).toBuilder()
                .transactionalId("t")
                .build();
        assertThat(only(client.call(1, request, 11)).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private void end(long producerId, boolean commits) {
        var marker = WriteTxnMarkersRequest.Marker.builder()
                .producerId(producerId)
                .transactionResult(commits)
                .topics(List.of(new WriteTxnMarkersRequest.Topic(offers.topic(), List.of(0))));
        client.call(1, new WriteTxnMarkersRequest(List.of(marker.build())));
    }

    private FetchResponse.Partition fetch(int broker, long offset, int version) {
        return only(client.call(broker, fetchRequest(position(offers, offset)).build(), version));
    }

    private long counted(int broker) {
        return cluster.metrics(broker).counters().traffic().of(offers.topic()).total(TopicTraffic.Flow.EXPIRED_RECORDS);
    }

    private static List<RecordBatch> batchesOf(FetchResponse.Partition answer) {
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        ByteBuf copy = Unpooled.buffer();
        answer.records().copyTo(copy);
        answer.release();
        List<RecordBatch> batches = RecordBatch.allIn(copy);
        assertThat(batches).allMatch(RecordBatch::hasValidChecksum);
        return batches;
    }

    /** Each batch reads as "0-1 [a, b]". */
    private static List<String> shapeOf(FetchResponse.Partition answer) {
        return batchesOf(answer).stream()
                .map(batch -> "%d-%d %s"
                        .formatted(
                                batch.baseOffset(),
                                batch.lastOffset(),
                                batch.isControl() ? "marker" : TestBatches.values(batch.bytes())))
                .toList();
    }
}
