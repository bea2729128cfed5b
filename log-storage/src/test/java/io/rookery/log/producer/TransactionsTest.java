package io.rookery.log.producer;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static io.rookery.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.rookery.protocol.ErrorCode.INVALID_TXN_STATE;
import static io.rookery.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.rookery.protocol.ErrorCode.TRANSACTION_COORDINATOR_FENCED;
import static io.rookery.protocol.records.TestBatches.transactional;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionsTest {
    private static final long ROUND_MILLIS = 30_000;
    private static final long TOMBSTONE_MILLIS = 100_000;
    private static final LogConfig COMPACTED = KEEP_ALL.with(SegmentConfig.DEFAULT
                    .withMaxBytes(300)
                    .withMaxAgeMillis(10_000)
                    .withMaxIndexBytes(1 << 20)
                    .withIndexIntervalBytes(100))
            .with(LogConfig.Compaction.DEFAULT
                    .withEnabled(true)
                    .withMinDirtyRatio(0)
                    .withDeleteRetentionMillis(TOMBSTONE_MILLIS));

    private TestStorage storage = TestStorage.started(KEEP_ALL);

    @Test
    void theStableOffsetPassesATransactionOnlyOnceItsMarkerIsReplicated() {
        storage.append("plain");
        write(7, 0, "a=1");
        write(8, 0, "b=1");
        commit(8);
        assertThat(storage.log().lastStableOffset()).isEqualTo(1);

        mark(new Marker(7, (short) 0, 0, true), false);
        assertThat(storage.log().lastStableOffset()).isEqualTo(1);

        replicate();
        assertThat(storage.log().lastStableOffset()).isEqualTo(5);
    }

    @Test
    void anUnreplicatedMarkerHoldsTheStableOffsetThroughRestarts() {
        storage.append("plain");
        write(7, 0, "a=1");
        mark(new Marker(7, (short) 0, 0, true), false);

        assertThat(storage.restart().lastStableOffset()).isEqualTo(1);
        storage.append("later");
        assertThat(storage.restart().lastStableOffset()).isEqualTo(1);

        storage.log().setHighWatermark(3);
        assertThat(storage.log().lastStableOffset()).isEqualTo(3);
    }

    @Test
    void markersOfADeposedCoordinatorOrAnOldEpochAreRefusedAfterARestartToo() {
        mark(new Marker(7, (short) 3, 5, true), false);
        storage.log().appendAsLeader(transactional(7, 3, 0, "a=1"), 0, CLIENT);
        storage.killAndStart();

        assertRefused(TRANSACTION_COORDINATOR_FENCED, () -> mark(new Marker(7, (short) 3, 4, true), false));
        assertRefused(INVALID_PRODUCER_EPOCH, () -> mark(new Marker(7, (short) 2, 5, true), false));
        assertThat(storage.restart().producers())
                .containsExactly(new ProducerSummary(7, (short) 3, 0, 1, TestBatches.TIMESTAMP, 5, 1));
    }

    @Test
    void aMarkerThatRaisedTheEpochCannotEndTheNextTransactionByComingAgain() {
        var marker = new Marker(7, (short) 1, 0, true);
        write(7, 0, "a=1");
        mark(marker, true);
        mark(marker, true);
        storage.log()
                .appendAsLeader(
                        transactional(7, 1, 0, "a=2"), 0, ProducerRequirements.CLIENT_WITH_EPOCH_PER_TRANSACTION);

        assertRefused(INVALID_PRODUCER_EPOCH, () -> mark(marker, true));
    }

    @Test
    void aWriteIsRefusedIfAMarkerCameAfterItsVerificationEvenOnceTheProducerHasExpired() {
        ProducerRequirements verified =
                ProducerRequirements.verifiedAt(storage.log().endOffset());
        abort(7);
        Runnable late = () -> storage.log().appendAsLeader(transactional(7, 0, 0, "a=late"), 0, verified);
        assertRefused(INVALID_TXN_STATE, late);

        storage.simulation.runFor(Duration.ofHours(25).toMillis());
        assertThat(TestStorage.knowsProducer(storage.log(), 7)).isFalse();
        assertRefused(INVALID_TXN_STATE, late);
    }

    @Test
    void aProducerDoesNotExpireWhileItsTransactionIsOpen() {
        write(7, 0, "a=1");
        write(8, 0, "b=1");
        commit(8);
        storage.simulation.runFor(Duration.ofHours(25).toMillis());

        assertThat(storage.log().producers()).extracting(ProducerSummary::id).containsExactly(7L);
    }

    @Test
    void writesOutsideTheOpenTransactionOrPastItsFirstSequenceAreRefused() {
        write(7, 0, "a=1");

        assertRefused(
                INVALID_TXN_STATE, () -> storage.log().appendAsLeader(TestBatches.idempotent(7, 0, 1, "x"), 0, CLIENT));
        assertRefused(
                OUT_OF_ORDER_SEQUENCE_NUMBER,
                () -> storage.log()
                        .appendAsLeader(
                                transactional(8, 0, 1, "b=2"),
                                0,
                                ProducerRequirements.CLIENT_WITH_EPOCH_PER_TRANSACTION));
    }

    @Test
    void theIndexOfAbortsHasKafkasLayout() throws IOException {
        write(7, 0, "a=1");
        write(8, 0, "b=1");
        abort(7);
        abort(8);
        storage.stop();

        ByteBuffer expected = ByteBuffer.allocate(68);
        expected.putShort((short) 0).putLong(7).putLong(0).putLong(2).putLong(1);
        expected.putShort((short) 0).putLong(8).putLong(1).putLong(3).putLong(4);
        assertThat(storage.read(file(0, "txnindex"))).isEqualTo(expected.array());
    }

    @Test
    void cuttingAMarkerReopensItsTransactionAndForgetsItsAbort() throws IOException {
        write(7, 0, "a=1");
        mark(new Marker(7, (short) 0, 0, false), false);
        storage.restart().truncateTo(1);
        assertThat(storage.log().lastStableOffset()).isZero();
        assertThat(storage.read(file(0, "txnindex"))).isEmpty();

        commit(7);
        assertThat(committed()).containsExactly("a=1");
    }

    @Test
    void abortsAreFoundAgainWhenEveryIndexAndSnapshotIsDeleted() throws IOException {
        storage = TestStorage.started(TINY);
        write(7, 0, "a=aborted");
        write(8, 0, "b=committed");
        commit(8);
        abort(7);
        write(8, 1, "b=open");
        storage.stop();
        for (String suffix : List.of("index", "timeindex", "txnindex", "snapshot")) {
            for (long offset : storage.offsetsOf(suffix)) {
                storage.disk.delete(file(offset, suffix));
            }
        }
        storage.start();
        assertThat(committed()).containsExactly("b=committed");

        storage.losePower();
        storage.start();
        assertThat(committed()).containsExactly("b=committed");
    }

    @Test
    void compactionRemovesAbortedRecordsAndLetsOnlyCommittedOnesReplace() {
        storage = TestStorage.started(COMPACTED);
        storage.log()
                .appendAsLeader(
                        TestBatches.keyed(storage.simulation.wallMillis(), "a=old", "b=old", "c=old"), 0, CLIENT);
        write(7, 0, "a=committed");
        write(8, 0, "b=aborted");
        commit(7);
        abort(8);
        storage.simulation.runFor(ROUND_MILLIS);
        write(7, 1, "c=open");
        storage.simulation.runFor(2 * ROUND_MILLIS);

        assertThat(stored()).containsExactly("b=old", "c=old", "a=committed", "commit", "abort", "c=open");
    }

    @Test
    void compactionWaitsForAnUnreplicatedMarkerAfterARestartToo() {
        storage = TestStorage.started(COMPACTED);
        write(7, 0, "a=old");
        commit(7);
        write(7, 1, "a=new");
        storage.simulation.runFor(ROUND_MILLIS);
        mark(new Marker(7, (short) 0, 0, true), false);
        storage.restart();
        storage.simulation.runFor(2 * ROUND_MILLIS);
        assertThat(stored()).contains("a=old");

        replicate();
        storage.simulation.runFor(2 * ROUND_MILLIS);
        assertThat(committed()).containsExactly("a=new");
    }

    @Test
    void aMarkerOutlastsItsRecordsByTheTimeOfATombstone() throws IOException {
        storage = TestStorage.started(COMPACTED);
        write(7, 0, "a=aborted");
        abort(7);
        write(7, 1, "b=committed");
        commit(7);
        storage.simulation.runUntil(() -> !stored().contains("a=aborted"));
        storage.simulation.runFor(TOMBSTONE_MILLIS - 1000);

        assertThat(stored()).containsExactly("abort", "b=committed", "commit");
        assertThat(batches()).map(RecordBatch::hasDeleteHorizon).containsExactly(true, false, false);
        assertThat(storage.offsetsOf("txnindex")).isEmpty();

        storage.simulation.runFor(2 * ROUND_MILLIS);
        assertThat(stored()).containsExactly("b=committed", "commit");
    }

    private void write(long producerId, int sequence, String entry) {
        storage.log().appendAsLeader(transactional(producerId, 0, sequence, entry), 0, CLIENT);
        replicate();
    }

    private void commit(long producerId) {
        mark(new Marker(producerId, (short) 0, 0, true), false);
        replicate();
    }

    private void abort(long producerId) {
        mark(new Marker(producerId, (short) 0, 0, false), false);
        replicate();
    }

    private void mark(Marker marker, boolean raisesEpoch) {
        storage.log()
                .appendAsLeader(
                        marker.toBatch(storage.simulation.wallMillis()), 0, ProducerRequirements.marker(raisesEpoch));
    }

    private void replicate() {
        storage.log().setHighWatermark(storage.log().endOffset());
    }

    private List<String> committed() {
        return CommittedReader.read(storage.log(), 0, 1000);
    }

    private List<RecordBatch> batches() {
        return TestStorage.batches(TestStorage.bytes(storage.log()));
    }

    private List<String> stored() {
        return batches().stream()
                .map(batch -> Marker.in(batch)
                        .map(marker -> List.of(marker.commits() ? "commit" : "abort"))
                        .orElseGet(() -> CommittedReader.entries(batch)))
                .flatMap(List::stream)
                .toList();
    }
}
