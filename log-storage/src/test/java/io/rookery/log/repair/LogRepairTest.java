package io.rookery.log.repair;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.DamagedRange;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One log of 20 batches of two records, in three leader epochs. Its first segment holds 12 of them. */
class LogRepairTest {
    private static final int BATCHES = 20;
    private static final int BATCH_BYTES = TestBatches.of("a", "b").readableBytes();
    private static final int FIRST_SEGMENT_BYTES = 12 * BATCH_BYTES;
    private static final LogConfig CONFIG = KEEP_ALL.with(
            SegmentConfig.DEFAULT.withMaxBytes(FIRST_SEGMENT_BYTES).withIndexIntervalBytes(200));

    private TestStorage storage;
    private ByteBuf original;

    @BeforeEach
    void fill() {
        fill(1);
    }

    private void fill(long seed) {
        storage = new TestStorage(seed, CONFIG);
        storage.start();
        for (int index = 0; index < BATCHES; index++) {
            storage.log()
                    .appendAsLeader(
                            TestBatches.at(storage.simulation.wallMillis() + index, "a", "b"), index / 7, CLIENT);
        }
        storage.log().setHighWatermark(2 * BATCHES);
        original = TestStorage.bytes(storage.log());
        storage.restart();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 0x80})
    void noChangedByteIsServedAndTheOtherBatchesAre(int bits) {
        for (int position = 0; position < FIRST_SEGMENT_BYTES; position++) {
            fill();
            storage.disk.rot(file(0, "log"), position, bits);
            int damaged = position / BATCH_BYTES;

            for (int index = 0; index < BATCHES; index++) {
                // From the damaged batch on, and around, so that each is the first to be read somewhere.
                int batch = (index + position) % BATCHES;
                assertThat(read(2L * batch + 1))
                        .as("byte %d, batch %d", position, batch)
                        .satisfies(served -> {
                            assertThat(served.isEmpty()).isIn(batch == damaged, Math.abs(batch - damaged) <= 1);
                            served.ifPresent(bytes -> assertThat(bytes)
                                    .isEqualTo(original.slice(batch * BATCH_BYTES, bytes.readableBytes()))
                                    .matches(ByteBuf::isReadable));
                        });
            }
            assertThat(repair().damage()).anyMatch(range -> range.contains(2L * damaged));

            mendFromOriginal();
            assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
        }
    }

    @Test
    void aHeaderIsMendedWithoutACopy() {
        for (int position = 0; position < 17; position++) {
            fill();
            storage.disk.rot(file(0, "log"), 7 * BATCH_BYTES + position, 2);
            scrub();

            mend((found, stretch) ->
                    repair().salvage(found.view(), stretch, false).orElseThrow());

            assertThat(TestStorage.bytes(storage.log())).as("byte %d", position).isEqualTo(original);
        }
    }

    @Test
    void damagedRecordsAreNeverSalvaged() {
        storage.disk.rot(file(0, "log"), BATCH_BYTES - 2, 1);
        SegmentDamage found = repair().diagnose(0);

        assertThat(repair().salvage(found.view(), found.stretches().get(0), true))
                .isEmpty();
    }

    @Test
    void aWrongEpochHistoryIsNotTakenForDamagedBatches() throws IOException {
        storage.stop();
        storage.write(file("leader-epoch-checkpoint"), "0\n3\n0 0\n1 4\n2 28\n");
        storage.start();
        scrub();

        assertThat(repair().isNeeded()).isFalse();
    }

    @Test
    void epochsOfOneBatchEachThatTheHistoryHasForgottenAreNoDamage() {
        long offset = 2 * BATCHES;
        for (int epoch : List.of(5, 6, 7, 3)) {
            storage.log().appendAsFollower(TestStorage.placed(offset++, epoch, TestBatches.of("a")));
        }
        assertThat(storage.restart().epochAt(41)).isEqualTo(2);
        scrub();

        assertThat(read(41)).isPresent();
        assertThat(repair().isNeeded()).isFalse();
    }

    @Test
    void aLostEndStaysDamageWhenAnotherPlaceInItsSegmentIsMended() throws IOException {
        storage.stop();
        storage.write(file(0, "log"), Arrays.copyOf(storage.read(file(0, "log")), 5 * BATCH_BYTES));
        storage.disk.rot(file(0, "log"), BATCH_BYTES + 70, 1);
        storage.start();
        scrub();

        for (int attempt = 0; attempt < 2; attempt++) {
            mend((found, stretch) -> stretch.baseOffset() == 10 ? null : originalOf(stretch));
            assertThat(repair().damage()).containsExactly(new DamagedRange(10, 24));
            storage.restart();
        }

        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
    }

    @Test
    void damageThatWasCutIsNotHeldAgainstTheRecordsThatTakeItsOffsets() {
        storage.disk.rot(file(24, "log"), 7 * BATCH_BYTES + 70, 1);
        scrub();
        repair().secure();
        storage.log().truncateTo(38);
        storage.log().appendAsFollower(TestStorage.placed(38, 3, TestBatches.of("c", "d")));

        assertThat(repair().isNeeded()).isTrue();
        mendFromOriginal();
        storage.restart();

        assertThat(repair().damage()).isEmpty();
    }

    @Test
    void aSectorThatCannotBeReadIsDamageAndLeavesTheDirectoryOnline() {
        storage.disk.makeUnreadable(file(0, "log"), 300);

        assertThat(read(0)).isEmpty();
        assertThat(repair().damage()).containsExactly(new DamagedRange(0, 24));
        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
        assertThat(storage.events).isEmpty();
    }

    @Test
    void aDiskThatReadsNothingStillGoesOffline() {
        storage.disk.failWhen((operation, path) -> operation == MemoryDisk.Operation.READ);

        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, () -> read(0));
        assertThat(storage.manager.isOffline(ORDERS)).isTrue();
    }

    @Test
    void theIndexShowsThatASegmentHasLostItsEnd() throws IOException {
        storage.stop();
        storage.write(file(0, "log"), Arrays.copyOf(storage.read(file(0, "log")), 5 * BATCH_BYTES));
        storage.start();
        scrub();

        assertThat(repair().damage()).containsExactly(new DamagedRange(10, 24));
        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
    }

    @Test
    void theIndexShowsThatABatchHasMovedWithinAGap() {
        storage.log().restartAt(0);
        for (int index = 0; index < 8; index++) {
            storage.log().appendAsFollower(TestStorage.placed(16L * index, 0, TestBatches.of("a", "b")));
        }
        storage.restart();
        storage.disk.rot(file(0, "log"), 3 * BATCH_BYTES + 7, 4);
        scrub();

        assertThat(repair().damage()).containsExactly(new DamagedRange(34, 64));
    }

    @ParameterizedTest
    @CsvSource({"index, 0", "index, 6", "index, 15", "timeindex, 5", "timeindex, 20"})
    void aWrongIndexIsRebuiltFromTheBatches(String suffix, int position) throws IOException {
        byte[] intact = storage.read(file(0, suffix));
        storage.disk.rot(file(0, suffix), position, 0x10);
        scrub();

        assertThat(repair().damage()).isEmpty();
        mendFromOriginal();
        assertThat(storage.read(file(0, suffix))).isEqualTo(intact);
    }

    @Test
    void everyFieldOfAnAbortIsComparedWithTheBatches() throws IOException {
        for (int position : List.of(9, 17, 25, 33)) {
            fill();
            storage.log().appendAsFollower(TestStorage.placed(40, 2, TestBatches.transactional(7, 0, 0, "k=v")));
            storage.log()
                    .appendAsFollower(TestStorage.placed(
                            41, 2, new Marker(7, (short) 0, 0, false).toBatch(TestBatches.TIMESTAMP)));
            storage.restart();
            scrub();
            assertThat(repair().isNeeded()).isFalse();
            byte[] intact = storage.read(file(24, "txnindex"));

            storage.disk.rot(file(24, "txnindex"), position, 8);
            scrub();
            mendFromOriginal();

            assertThat(storage.read(file(24, "txnindex"))).isEqualTo(intact);
        }
    }

    @Test
    void aStartCutsNothingAtDamageThatWasSynced() {
        for (int position = 0; position < 27; position++) {
            fill();
            storage.stop();
            storage.disk.rot(file(24, "log"), 6 * BATCH_BYTES + position, 0x40);
            storage.start();

            assertThat(storage.log().endOffset()).as("byte %d", position).isEqualTo(2 * BATCHES);
            scrub();
            mendFromOriginal();
            assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
        }
    }

    @Test
    void knownDamageOutlivesACrashAndIsNotCut() {
        storage.append("unsynced", "after");
        storage.disk.rot(file(24, "log"), 8 * BATCH_BYTES + 70, 1);
        scrub();
        repair().secure();
        storage.losePower();
        storage.start();

        assertThat(repair().damage()).containsExactly(new DamagedRange(40, 41));
        assertThat(storage.log().endOffset()).isEqualTo(42);
    }

    @Test
    void aCutBehindDamageKeepsIt() {
        storage.disk.rot(file(0, "log"), 4 * BATCH_BYTES + 9, 0x40);

        storage.log().truncateTo(10);

        assertThat(storage.log().endOffset()).isEqualTo(10);
        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original.slice(0, 5 * BATCH_BYTES));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutInsideDamageLeavesTheOffsetsBelowItAsDamageAndSetsTheBytesAside(boolean isKnown) throws IOException {
        for (int batch = 3; batch < 7; batch++) {
            storage.disk.rot(file(0, "log"), batch * BATCH_BYTES + 9, 0x40);
        }
        byte[] damaged = Arrays.copyOfRange(storage.read(file(0, "log")), 3 * BATCH_BYTES, 7 * BATCH_BYTES);
        if (isKnown) {
            scrub();
        }

        storage.log().truncateTo(10);

        assertThat(storage.log().endOffset()).isEqualTo(10);
        assertThat(storage.log().highWatermark()).isEqualTo(10);
        assertThat(repair().damage()).containsExactly(new DamagedRange(6, 10));
        assertThat(storage.disk.list(TestStorage.FIRST))
                .filteredOn(name -> name.endsWith("-stray"))
                .singleElement()
                .satisfies(name -> assertThat(storage.read(TestStorage.FIRST
                                .resolve(name)
                                .resolve(file(0, "log").getFileName())))
                        .isEqualTo(damaged));

        ByteBuf next = TestStorage.placed(10, 3, TestBatches.of("c", "d"));
        storage.log().appendAsFollower(next.copy());
        storage.restart();
        assertThat(read(10)).contains(next);
        assertThat(read(6)).isEmpty();
        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.restart()))
                .isEqualTo(Unpooled.copiedBuffer(original.slice(0, 5 * BATCH_BYTES), next));
    }

    @Test
    void damageThatACutHasLeftAtTheEndOutlivesACrash() {
        storage.disk.rot(file(24, "log"), 9, 0x40);
        storage.disk.rot(file(24, "log"), BATCH_BYTES + 9, 0x40);
        storage.log().truncateTo(26);
        repair().secure();
        storage.losePower();
        storage.start();

        assertThat(storage.log().endOffset()).isEqualTo(26);
        assertThat(repair().damage()).containsExactly(new DamagedRange(24, 26));
        mendFromOriginal();
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original.slice(0, 13 * BATCH_BYTES));
    }

    @Test
    void aStretchThatCannotBeReadIsNotCarriedOverAsNoise() {
        storage.disk.makeUnreadable(file(0, "log"), 300);
        scrub();

        assertRefused(ErrorCode.REPLICA_NOT_AVAILABLE, () -> mend((found, stretch) -> null));

        storage.disk.makeUnreadable(file(0, "log"), -1);
        mend((found, stretch) -> null);
        assertThat(TestStorage.bytes(storage.log())).isEqualTo(original);
    }

    @Test
    void abortsThatWereIndexedWithoutADamagedBatchAreCorrectedWithItsRepair() {
        ByteBuf lost = rebuildProducersWithout(TestBatches.transactional(7, 0, 0, "k=aborted"));
        append(TestBatches.transactional(8, 0, 0, "k=aborted"), marker(8, false));
        append(TestBatches.transactional(7, 0, 1, "k=aborted"), marker(7, false));
        storage.restart();

        mend((found, stretch) -> lost.copy());

        requireAborts(new AbortedTransaction(8, 42, 43, 40), new AbortedTransaction(7, 40, 45, 46));
    }

    @Test
    void anAbortThatWasLeftOutIsIndexedBeforeLaterOnes() {
        ByteBuf lost = rebuildProducersWithout(TestBatches.transactional(7, 0, 0, "k=aborted"));
        append(marker(7, false), TestBatches.transactional(8, 0, 0, "k=aborted"), marker(8, false));

        mend((found, stretch) -> lost.copy());

        requireAborts(new AbortedTransaction(7, 40, 42, 43), new AbortedTransaction(8, 43, 44, 45));
    }

    @Test
    void anAbortNoLongerCoversWhatADamagedMarkerHadCommitted() {
        append(TestBatches.transactional(7, 0, 0, "k=committed"));
        ByteBuf lost = rebuildProducersWithout(marker(7, true));
        append(TestBatches.transactional(7, 0, 1, "k=aborted"), marker(7, false));

        mend((found, stretch) -> lost.copy());

        requireAborts(new AbortedTransaction(7, 43, 44, 45));
    }

    @Test
    void aSkippedCommitMarkerDoesNotStretchTheNextAbort() {
        append(TestBatches.transactional(7, 0, 0, "k=committed"));
        int position = Math.toIntExact(repair().bytes()) - FIRST_SEGMENT_BYTES;
        append(marker(7, true), TestBatches.transactional(7, 0, 1, "k=aborted"));
        repair().local().context().maintain(() -> repair().local().roller().rollIfStillEndsAt(43));
        append(marker(7, false));
        storage.restart();
        storage.disk.rot(file(24, "log"), position + 65, 1);
        repair().local().context().maintain(() -> repair().local().replayProducers(40));

        SegmentDamage found = repair().diagnose(repair().secure().get(0));
        try (SegmentPatch patch = repair().patch(found.view())) {
            patch.replace(found.stretches().get(0));
            patch.appendNothing(new DamagedRange(41, 42));
            patch.commit();
        }

        requireAborts(new AbortedTransaction(7, 42, 43, 44));
    }

    @Test
    void producersThatWereRebuiltWithoutAMarkerGetItWithTheRepair() {
        ByteBuf marker = TestStorage.placed(41, 2, new Marker(7, (short) 0, 0, true).toBatch(TestBatches.TIMESTAMP));
        ByteBuf data = TestStorage.placed(40, 2, TestBatches.transactional(7, 0, 0, "k=v"));
        storage.log().appendAsFollower(Unpooled.copiedBuffer(data, marker));
        storage.log().appendAsFollower(TestStorage.placed(42, 2, TestBatches.of("kept")));
        storage.log().appendAsFollower(TestStorage.placed(43, 2, TestBatches.idempotent(8, 0, 0, "cut")));
        storage.log().setHighWatermark(43);
        storage.restart();
        storage.disk.rot(file(24, "log"), 8 * BATCH_BYTES + data.readableBytes() + 65, 1);
        storage.log().truncateTo(43);
        repair().secure();
        assertThat(storage.restart().lastStableOffset()).isEqualTo(40);

        mend((found, stretch) -> marker.copy());

        assertThat(storage.log().lastStableOffset()).isEqualTo(43);
        assertThat(storage.restart().lastStableOffset()).isEqualTo(43);
    }

    @Test
    void aPowerFailureAtAnyStepOfARepairLosesNothing() {
        boolean finished = false;
        for (int operations = 0; !finished; operations++) {
            fill(operations);
            storage.disk.rot(file(0, "log"), 2 * BATCH_BYTES + 70, 1);
            // This one stays, and claims an offset beyond every later segment.
            storage.disk.rot(file(0, "log"), 11 * BATCH_BYTES + 6, 1);
            scrub();
            storage.failAfter(operations);
            try {
                mend((found, stretch) -> stretch.baseOffset() == 22 ? null : originalOf(stretch));
                finished = true;
            } catch (ApiException failed) {
                assertThat(failed.code()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
            }
            storage.losePower();
            storage.start();

            scrub();
            mendFromOriginal();
            assertThat(TestStorage.bytes(storage.restart()))
                    .as("after %d operations", operations)
                    .isEqualTo(original);
            assertThat(repair().isNeeded()).isFalse();
        }
    }

    @Test
    void aSearchByTimeThatMeetsDamageIsToldToAskAgain() {
        long third = RecordBatch.allIn(original).get(3).maxTimestamp();
        storage.disk.rot(file(0, "log"), 3 * BATCH_BYTES + 38, 0x10);

        assertRefused(ErrorCode.LEADER_NOT_AVAILABLE, () -> storage.log().firstAtOrAfter(third));
        mendFromOriginal();
        assertThat(storage.log().firstAtOrAfter(third).orElseThrow().offset()).isEqualTo(6);
    }

    /** Appends the batch and another, damages it, and closes its segment. Returns it as it was stored. */
    private ByteBuf rebuildProducersWithout(ByteBuf batch) {
        int position = Math.toIntExact(repair().bytes()) - FIRST_SEGMENT_BYTES;
        append(batch, TestBatches.of("kept"), TestBatches.idempotent(9, 0, 0, "cut"));
        storage.restart();
        storage.disk.rot(file(24, "log"), position + 65, 1);
        storage.log().truncateTo(storage.log().endOffset() - 1);
        repair().secure();
        return batch;
    }

    private void append(ByteBuf... batches) {
        for (ByteBuf batch : batches) {
            storage.log()
                    .appendAsFollower(TestStorage.placed(storage.log().endOffset(), 2, batch)
                            .copy());
        }
    }

    private static ByteBuf marker(long producerId, boolean commits) {
        return new Marker(producerId, (short) 0, 0, commits).toBatch(TestBatches.TIMESTAMP);
    }

    /** Now, and in the files. */
    private void requireAborts(AbortedTransaction... expected) {
        for (int start = 0; start < 2; start++) {
            repair().local()
                    .context()
                    .maintain(() -> assertThat(repair().local().segments().abortsIn(0, Long.MAX_VALUE))
                            .containsExactly(expected));
            storage.restart();
        }
    }

    private LogRepair repair() {
        return storage.manager.repairOf(ORDERS).orElseThrow();
    }

    /** Empty if it is refused as damaged. */
    private Optional<ByteBuf> read(long offset) {
        try {
            Records records =
                    storage.log().read(offset, Long.MAX_VALUE, 1 << 20, true).records();
            ByteBuf bytes = Unpooled.buffer();
            records.copyTo(bytes);
            records.release();
            return Optional.of(bytes);
        } catch (ApiException refusal) {
            if (refusal.code() != ErrorCode.CORRUPT_MESSAGE) {
                throw refusal;
            }
            return Optional.empty();
        }
    }

    private void scrub() {
        long offset = 0;
        while (offset < storage.log().endOffset()) {
            try (SegmentScrub segment = repair().scrubFrom(offset).orElseThrow()) {
                while (!segment.isOver()) {
                    segment.step(100);
                }
                offset = segment.endOffset();
            }
        }
    }

    private void mendFromOriginal() {
        mend((found, stretch) -> originalOf(stretch));
        assertThat(repair().isNeeded()).isFalse();
    }

    private ByteBuf originalOf(SegmentStretch stretch) {
        return original.copy(
                (int) stretch.baseOffset() / 2 * BATCH_BYTES,
                (int) (stretch.endOffset() - stretch.baseOffset()) / 2 * BATCH_BYTES);
    }

    /** A stretch for which the source gives null is kept. */
    private void mend(BiFunction<SegmentDamage, SegmentStretch, ByteBuf> source) {
        for (long baseOffset : repair().secure()) {
            SegmentDamage found = repair().diagnose(baseOffset);
            try (SegmentPatch patch = repair().patch(found.view())) {
                for (SegmentStretch stretch : found.stretches()) {
                    ByteBuf batches = source.apply(found, stretch);
                    if (batches == null) {
                        patch.keep(stretch);
                    } else {
                        patch.replace(stretch);
                        patch.append(batches);
                    }
                }
                patch.commit();
            }
        }
    }
}
