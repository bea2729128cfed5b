package io.rookery.queues.state;

import static io.rookery.queues.state.SharePartitionFixture.ACCEPT;
import static io.rookery.queues.state.SharePartitionFixture.GAP;
import static io.rookery.queues.state.SharePartitionFixture.LOCK_MILLIS;
import static io.rookery.queues.state.SharePartitionFixture.REJECT;
import static io.rookery.queues.state.SharePartitionFixture.RELEASE;
import static io.rookery.queues.state.SharePartitionFixture.RENEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBufUtil;
import io.rookery.log.EpochEnd;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SharePartitionTest {
    private SharePartitionFixture queue = new SharePartitionFixture(5, 100, false);

    @Test
    void onlyTheStrictModeStopsInsideABatch() {
        assertThat(queue.take("a", 3)).isEqualTo("0-2#1");
        assertThat(SharePartitionFixture.show(queue.acquire("b", 8, false))).isEqualTo("3-9#1 10-19#1");
    }

    @Test
    void eachOffsetCanHaveItsOwnOutcome() {
        List<String> heard = new ArrayList<>();
        queue.take("a", 5);
        queue.listener = (event, range) -> heard.add(event + " " + range.first());

        queue.acknowledge("a", 0, 4, ACCEPT, RELEASE, REJECT, GAP, RENEW);

        assertThat(heard).containsExactly("ACCEPTED 0", "RELEASED 1", "REJECTED 2", "SKIPPED 3", "RENEWED 4");
        assertThat(queue.summary()).isEqualTo(new ShareSummary(1, queue.logEnd - 4, 1, 0, 0, 1, 0));
    }

    @Test
    void acknowledgementsWithOneRecordOfAnotherMemberChangeNothing() {
        queue.take("a", 2);
        queue.take("b", 1);

        assertThatThrownBy(() -> queue.acknowledge("a", 0, 2, ACCEPT)).hasMessageContaining("does not hold offset 2");
        assertThatThrownBy(() -> queue.acknowledge("b", 2, Long.MAX_VALUE - 1, ACCEPT))
                .hasMessageContaining("does not hold offset 3");
        assertThat(queue.summary().held()).isEqualTo(3);
    }

    @Test
    void malformedAcknowledgementsAreRefused() {
        assertThatThrownBy(
                        () -> new Acknowledgements().add(0, 5, List.of(ACCEPT)).add(5, 6, List.of(ACCEPT)))
                .hasMessageContaining("out of order");
        assertThatThrownBy(() -> new Acknowledgements().add(-1, 5, List.of(ACCEPT)))
                .hasMessageContaining("out of order");
        assertThatThrownBy(() -> new Acknowledgements().add(0, 2, List.of(ACCEPT, ACCEPT)))
                .hasMessageContaining("2 acknowledgement types");
        assertThatThrownBy(() -> new Acknowledgements().add(0, 0, List.of()))
                .hasMessageContaining("0 acknowledgement types");
        assertThatThrownBy(() -> new Acknowledgements().add(0, 0, List.of((byte) 5)))
                .hasMessageContaining("no acknowledgement type 5");
    }

    @Test
    void aRenewedLockStartsAgainAndALateAnswerIsRefusedEvenBeforeTheTimerHasRun() {
        queue.take("a", 2);
        queue.now = LOCK_MILLIS - 1;
        queue.acknowledge("a", 1, 1, RENEW);
        queue.now = LOCK_MILLIS;

        assertThatThrownBy(() -> queue.acknowledge("a", 0, 0, ACCEPT)).isInstanceOf(ApiException.class);
        assertThat(queue.take("b", 2)).isEqualTo("0#2 2#1");
        assertThat(queue.partition.nextDeadline()).isEqualTo(2 * LOCK_MILLIS - 1);
    }

    @Test
    void oneSlowRecordHoldsUpNoOtherAndCostsOneRange() {
        queue.take("slow", 1);
        for (int round = 0; round < 1000; round++) {
            List<RecordRange> taken = queue.acquire("quick", 500, false);
            queue.acknowledge(
                    "quick", taken.get(0).first(), taken.get(taken.size() - 1).last(), ACCEPT);
        }

        assertThat(queue.partition.endOffset()).isEqualTo(1 + 99 * 1000);
        assertThat(queue.partition.rangeCount()).isOne();
    }

    @Test
    void aRedeliveryAtTheLockLimitHasExactlyTheFreedOffsets() { // KAFKA-19808
        queue.take("a", 100);
        queue.acknowledge("a", 13, 16, RELEASE);

        assertThat(SharePartitionFixture.show(queue.acquire("b", 500, false))).isEqualTo("13-16#2");
        assertThat(queue.take("c", 1)).isEmpty();
    }

    @Test
    void aRecordThatIsCompactedAwayWhileAvailableIsPassed() { // KAFKA-17351
        queue.take("a", 20);
        queue.acknowledge("a", 0, 19, RELEASE);
        queue.present = offset -> offset == 4 || offset >= 20;

        assertThat(queue.take("a", 2)).isEqualTo("4#2 20#1");
        queue.acknowledge("a", 4, 4, ACCEPT);
        assertThat(queue.summary().startOffset()).isEqualTo(20);
    }

    @Test
    void aChangedFilterDropsNoRetry() {
        queue.matching = offset -> offset % 2 == 1;
        assertThat(queue.take("a", 2)).isEqualTo("1#1 3#1");
        queue.acknowledge("a", 1, 1, RELEASE);
        queue.matching = offset -> offset == 8;

        assertThat(queue.take("a", 2)).isEqualTo("1#2 8#1");
    }

    @Test
    void recordsThatKeepFailingGoOutInSmallerLotsAndLastAlone() {
        queue = new SharePartitionFixture(6, 100, false);
        queue.logEnd = 10;
        List<String> lots = new ArrayList<>();
        for (int delivery = 1; delivery <= 6; delivery++) {
            lots.add(queue.take("a", 10));
            queue.partition.releaseAll("a", queue.monotonic());
        }

        assertThat(lots).containsExactly("0-9#1", "0-9#2", "0-9#3", "0-4#4", "0#5", "0#6");
        assertThat(queue.summary().dead()).isOne();
    }

    @Test
    void eachWaitIsKeptAcrossFailoversAndTheLastRepeats() {
        queue = new SharePartitionFixture(10, 100, false, 50L, 3_600_000L);
        queue.logEnd = 10;
        queue.present = offset -> offset == 0;
        queue.take("a", 1);
        int delivery = 1;
        for (long wait : List.of(50L, 3_600_000L, 3_600_000L)) {
            queue.acknowledge("a", 0, 0, RELEASE);
            queue.store();
            queue.now += wait;
            queue.failOver();
            assertThat(queue.take("a", 1)).isEmpty();
            queue.now++;
            assertThat(queue.take("a", 1)).isEqualTo("0#" + ++delivery);
        }
    }

    @Test
    void retentionIsCountedAndSparesWhatIsHeldOrOwed() {
        queue = new SharePartitionFixture(5, 100, true, 5000L);
        queue.take("a", 4);
        queue.acknowledge("a", 0, 2, ACCEPT, RELEASE, REJECT);

        queue.partition.advanceLogStart(30);

        assertThat(queue.summary()).isEqualTo(new ShareSummary(2, queue.logEnd - 30, 1, 0, 1, 1, 27));
        queue.acknowledge("a", 3, 3, ACCEPT);
        queue.store();
        assertThat(StoredShareState.read(queue.entries).summary(35, 40, 0))
                .isEqualTo(new ShareSummary(2, 5, 0, 0, 1, 1, 32));
    }

    @Test
    void aWriteStaysSmallHoweverManyRecordsBackOff() {
        queue = new SharePartitionFixture(5, 100, false, 3_600_000L);
        for (long offset = 0; offset < 20_000; offset += 2) {
            queue.take("a", 2);
            queue.acknowledge("a", offset, offset + 1, RELEASE, ACCEPT);
            assertThat(queue.store().puts().values().stream()
                            .mapToInt(Bytes::size)
                            .sum())
                    .isLessThan(800);
        }
        assertThat(queue.entries.size()).isBetween(300, 320);

        queue.partition.advanceLogStart(20_000);
        queue.store();

        assertThat(queue.entries).hasSize(1);
    }

    @Test
    void theStoredBytesAreThoseOfTheManual() {
        queue = new SharePartitionFixture(5, 100, true, 99L);
        queue.take("a", 5);
        queue.acknowledge("a", 1, 3, ACCEPT, RELEASE, REJECT);

        assertThat(ByteBufUtil.hexDump(queue.store().puts().get(-1L).toArray()))
                .isEqualTo("00" + "05010000" + "00" + "00010000" + "01010101e4d095ffbc31" + "00010201" + "00010000");
        assertThatThrownBy(() -> StoredShareState.read(Map.of(-1L, Bytes.wrap(new byte[] {1}))))
                .hasMessageContaining("Upgrade");
        assertThatThrownBy(() -> StoredShareState.read(Map.of(-1L, Bytes.wrap(new byte[] {0, 5}))))
                .hasMessageContaining("damaged");
    }

    @Test
    void aLogAgreesOnlyAsFarAsItHasTheSameEpochs() {
        var read = new EpochHistory(List.of(new EpochHistory.Start(2, 10), new EpochHistory.Start(1, 0)));

        assertThat(read.agreedEnd(16, 40, epoch -> new EpochEnd(2, 30))).isEqualTo(16);
        assertThat(read.agreedEnd(16, 40, epoch -> new EpochEnd(2, 12))).isEqualTo(12);
        // Epoch 1 goes on to offset 20 there, with records that the group has never seen.
        assertThat(read.agreedEnd(16, 40, epoch -> new EpochEnd(1, 20))).isEqualTo(10);
        assertThat(read.agreedEnd(16, 40, epoch -> new EpochEnd(1, 7))).isEqualTo(7);
        assertThat(EpochHistory.UNKNOWN.agreedEnd(16, 9, epoch -> EpochEnd.UNKNOWN))
                .isEqualTo(9);
    }

    @Test
    void recordsHeldAfterATruncationBelowTheHeadOutlastAFailover() {
        queue = new SharePartitionFixture(5, 100, false, 60_000L);
        for (long offset = 0; offset < 400; offset += 2) {
            queue.take("a", 2);
            queue.acknowledge("a", offset, offset + 1, RELEASE, ACCEPT);
        }
        queue.store();
        queue.partition.truncateTo(100);
        queue.store();

        assertThat(queue.take("a", 5)).isEqualTo("100-104#1");
        queue.store();
        queue.failOver();

        assertThat(queue.take("b", 5)).isEqualTo("100-104#1");
    }

    @Test
    @Timeout(5)
    void deadLettersOwedBelowTheLogStartAreNotWalkedForEachRequest() {
        queue = new SharePartitionFixture(5, 100, true);
        queue.take("slow", 1);
        for (long offset = 1; offset < 40_000; offset += 2) {
            queue.take("a", 2);
            queue.acknowledge("a", offset, offset + 1, REJECT, ACCEPT);
        }

        for (int request = 0; request < 20_000; request++) {
            queue.partition.advanceLogStart(40_000);
        }
        queue.acknowledge("slow", 0, 0, RELEASE);
        queue.partition.advanceLogStart(40_000);

        assertThat(queue.summary().deadLettersWaiting()).isEqualTo(20_000);
        assertThat(queue.summary().removedByRetention()).isEqualTo(1);
    }
}
