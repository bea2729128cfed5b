package io.rookery.log.producer;

import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.TestStorage.flagged;
import static io.rookery.log.TestStorage.placed;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static io.rookery.protocol.records.TestBatches.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Appended;
import io.rookery.log.Log;
import io.rookery.log.TestStorage;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class ProducerStateTest {
    private final TestStorage storage = TestStorage.started(TestStorage.KEEP_ALL);

    private Appended send(int epoch, int sequence, String... values) {
        return storage.log().appendAsLeader(TestBatches.idempotent(9, epoch, sequence, values), 0, CLIENT);
    }

    @Test
    void theLastFiveBatchesAreKnownAsDuplicatesEvenAfterARestart() {
        IntStream.range(0, 10).forEach(sequence -> send(0, sequence, "a"));
        storage.restart();

        for (int sequence = 5; sequence < 10; sequence++) {
            assertThat(send(0, sequence, "a")).isEqualTo(new Appended(sequence, sequence, TIMESTAMP, true));
        }
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 1, "a"));
    }

    @Test
    void anUnknownProducerStartsAnywhereAndItsSequenceWraps() {
        send(0, Integer.MAX_VALUE - 1, "a", "b", "c");

        assertThat(send(0, Integer.MAX_VALUE - 1, "a", "b", "c").duplicate()).isTrue();
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 2, "d"));
        assertThat(send(0, 1, "d").baseOffset()).isEqualTo(3);
    }

    @Test
    void aNewEpochStartsAtZeroAndFencesTheOldUntilItIsTruncated() {
        send(0, 0, "a");
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(1, 1, "b"));
        send(1, 0, "b");
        assertRefused(ErrorCode.INVALID_PRODUCER_EPOCH, () -> send(0, 1, "c"));

        storage.log().truncateTo(1);
        assertThat(send(0, 0, "a").duplicate()).isTrue();
    }

    @Test
    void aSilentProducerExpires() {
        send(0, 0, "a");
        storage.simulation.runFor(86_000_000);
        assertThat(TestStorage.knowsProducer(storage.log(), 9)).isTrue();
        storage.simulation.runFor(1_000_000);
        assertThat(TestStorage.knowsProducer(storage.log(), 9)).isFalse();
    }

    @Test
    void aDamagedSnapshotIsRebuiltFromTheLog() throws IOException {
        send(0, 0, "a");
        storage.stop();
        storage.flipByte(file(1, "snapshot"), 12);
        storage.start();

        assertThat(send(0, 0, "a").duplicate()).isTrue();
    }

    @Test
    void anOpenTransactionOfKafkasSnapshotIsKeptUntilItsMarker() throws IOException {
        send(3, 0, "a");
        storage.stop();
        ByteBuffer snapshot =
                ByteBuffer.allocate(56).putShort((short) 1).putInt(0).putInt(1);
        snapshot.putLong(9)
                .putShort((short) 3)
                .putInt(0)
                .putLong(0)
                .putInt(0)
                .putLong(TIMESTAMP)
                .putInt(17)
                .putLong(0);
        var checksum = new CRC32C();
        checksum.update(snapshot.array(), 6, 50);
        storage.write(
                file(1, "snapshot"),
                snapshot.putInt(2, (int) checksum.getValue()).array());
        storage.start();
        storage.append("b");
        storage.simulation.runFor(90_000_000);
        Log log = storage.restart();

        assertThat(storage.read(file(2, "snapshot"))).isEqualTo(snapshot.array());
        assertRefused(ErrorCode.INVALID_TXN_STATE, () -> send(3, 1, "c"));
        log.appendAsFollower(placed(2, 0, flagged(0x30, TestBatches.idempotent(9, 3, -1, "marker"))));
        assertThat(send(3, 1, "c").baseOffset()).isEqualTo(3);
    }
}
