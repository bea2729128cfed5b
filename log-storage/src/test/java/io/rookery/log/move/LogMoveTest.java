package io.rookery.log.move;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.SECOND;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.TOPIC_ID;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.CleanerConfig;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.StorageConfig;
import io.rookery.log.TestStorage;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.RateLimit;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log of ten batches in the first directory moves to the second. */
class LogMoveTest {
    private static final List<String> TEN = List.of("0", "1", "2", "3", "4", "5", "6", "7", "8", "9");
    private static final int BATCH_BYTES = 69;

    private TestStorage storage = filled(1, TINY);

    @Test
    void theLogStaysTheSameObjectAndLeavesNothingBehind() throws IOException {
        Log log = storage.log();
        Records sending = log.read(0, 10, 1000, true).records();

        move();
        storage.simulation.runFor(70_000);

        assertThat(storage.log()).isSameAs(log);
        assertThat(TestBatches.values(sending)).containsExactly("0", "1");
        assertThat(logs()).containsExactly("/data/b ends at 10");
        assertThat(storage.disk.list(FIRST)).noneMatch(name -> name.startsWith("orders"));
        assertThat(storage.text(FIRST.resolve("replication-offset-checkpoint"))).doesNotContain("orders");
        assertThat(storage.text(SECOND.resolve("replication-offset-checkpoint")))
                .contains("orders 0 10");
        assertThat(storage.restart().topicId()).isEqualTo(TOPIC_ID);
        assertThat(storage.values()).isEqualTo(TEN);
    }

    @Test
    void theCopyFollowsATruncation() throws IOException {
        moveHalfway();
        assertThat(storage.disk.list(SECOND)).anyMatch(name -> name.matches("orders-0\\.[0-9a-f]{32}-future"));

        storage.log().truncateTo(2);
        Stream.of("a", "b", "c", "d", "e")
                .forEach(value -> storage.log().appendAsLeader(TestBatches.of(value), 1, CLIENT));
        finish();

        assertThat(logs()).containsExactly("/data/b ends at 7");
        assertThat(storage.values()).containsExactly("0", "1", "a", "b", "c", "d", "e");
    }

    @Test
    void theCopySkipsWhatIsDeletedMeanwhileButKeepsItsProducers() {
        storage.log().appendAsLeader(TestBatches.idempotent(42, 0, 0, "gone"), 0, CLIENT);
        storage.log().appendAsLeader(TestBatches.of("below", "kept"), 0, CLIENT);
        moveHalfway();

        storage.log().setHighWatermark(13);
        storage.log().raiseStartOffset(12);
        finish();

        assertThat(storage.killAndStart().startOffset()).isEqualTo(12);
        assertThat(storage.values()).containsExactly("below", "kept");
        assertThat(TestStorage.knowsProducer(storage.log(), 42)).isTrue();
    }

    @Test
    void aRestartGoesOnWhereTheCopyEnded() {
        moveHalfway();
        storage.stop();
        Set<String> written = new TreeSet<>();
        storage.disk.failWhen((operation, path) -> {
            if (operation == MemoryDisk.Operation.WRITE && path.toString().endsWith(".log")) {
                written.add(path.getFileName().toString().replaceAll("^0+", ""));
            }
            return false;
        });

        storage.start();
        finish();

        assertThat(written).containsExactly("4.log", "6.log", "8.log");
        assertThat(logs()).containsExactly("/data/b ends at 10");
        assertThat(storage.values()).isEqualTo(TEN);
    }

    @Test
    void aTruncationThatTheCopyMissedIsFoundAtTheNextStart() {
        moveHalfway();
        storage.log().truncateTo(2);
        Stream.of("a", "b", "c", "d", "e")
                .forEach(value -> storage.log().appendAsLeader(TestBatches.of(value), 1, CLIENT));

        storage.killAndStart();
        finish();

        assertThat(logs()).containsExactly("/data/b ends at 7");
        assertThat(storage.values()).containsExactly("0", "1", "a", "b", "c", "d", "e");
    }

    @Test
    void deletingTheLogDeletesItsCopy() {
        moveHalfway();

        storage.manager.delete(ORDERS);
        storage.kill();
        storage.start();

        assertThat(logs()).isEmpty();
    }

    @Test
    void aTargetThatFailsCostsOnlyTheMove() {
        moveHalfway();
        storage.disk.failWhen((operation, path) -> path.startsWith(SECOND));

        finish();

        assertThat(storage.events).containsExactly("/data/b failed with []");
        assertThat(logs()).containsExactly("/data/a ends at 10");
        assertThat(storage.values()).isEqualTo(TEN);
    }

    @Test
    void compactionWaitsForTheMoveAndThenGoesOn() {
        storage = started(
                1,
                TINY.with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(0)
                        .withDeleteRetentionMillis(0)));
        TEN.forEach(value -> storage.log()
                .appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), "k=" + value), 0, CLIENT));
        storage.log().setHighWatermark(10);
        moveHalfway();

        storage.simulation.runFor(60_000);
        assertThat(storage.values()).isEqualTo(TEN);
        finish();
        storage.simulation.runFor(60_000);

        assertThat(logs()).containsExactly("/data/b ends at 10");
        assertThat(storage.values()).containsExactly("7", "8", "9");
    }

    @Test
    void aPassOfCompactionThatIsUnderWayGivesUpQuietly() throws IOException {
        storage = started(
                1,
                TINY.with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(0)
                        .withDeleteRetentionMillis(0)));
        storage.manager.configure(StorageConfig.DEFAULT
                .with(CleanerConfig.DEFAULT
                        .withBackoffMillis(1000)
                        .withDedupeBufferBytes(1 << 20)
                        .withIoBufferBytes(100)
                        .withMaxBytesPerSecond(100))
                .withMaxOpenFiles(100));
        TEN.forEach(value -> storage.log()
                .appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), "k=" + value), 0, CLIENT));
        storage.log().setHighWatermark(10);
        for (int look = 0; look < 1000 && storage.offsetsOf("log.cleaned").isEmpty(); look++) {
            storage.simulation.runFor(100);
        }
        assertThat(storage.offsetsOf("log.cleaned")).isNotEmpty();

        move();
        storage.simulation.runFor(60_000);

        assertThat(storage.events).isEmpty();
        assertThat(logs()).containsExactly("/data/b ends at 10");
        assertThat(storage.values()).containsExactly("7", "8", "9");
    }

    @Test
    void aGapAtTheEndIsCopiedToo() throws IOException {
        storage.stop();
        storage.write(TestStorage.file(15, "log"), "");
        storage.write(TestStorage.file(15, "snapshot"), storage.read(TestStorage.file(10, "snapshot")));
        storage.start();

        move();
        finish();

        assertThat(logs()).containsExactly("/data/b ends at 15");
        assertThat(storage.killAndStart().endOffset()).isEqualTo(15);
    }

    @Test
    void ofSeveralCopiesOnlyTheLatestIsTakenUp() throws IOException {
        moveHalfway();
        storage.stop();
        storage.write(SECOND.resolve("orders-0." + "0".repeat(32) + "-future").resolve("leftover"), "");
        storage.start();

        finish();

        assertThat(storage.disk.list(SECOND))
                .filteredOn(name -> name.startsWith("orders"))
                .containsExactly("orders-0");
        assertThat(storage.values()).isEqualTo(TEN);
    }

    @ParameterizedTest(name = "power failure: {0}")
    @ValueSource(booleans = {false, true})
    void aCrashAtAnyOperationLeavesOneWholeLog(boolean losesPower) {
        boolean interrupted = true;
        for (int operations = 0; interrupted; operations++) {
            storage = filled(operations, TINY);
            storage.log().raiseStartOffset(2);
            storage.simulation.resultOf(storage.log().storeStartOffset());
            storage.log().flush();
            storage.manager.moves().throttle(0);
            move();
            storage.failAfter(operations);
            finish();
            interrupted = !storage.events.isEmpty();
            if (losesPower) {
                storage.losePower();
            } else {
                storage.kill();
            }

            storage.start();
            finish();

            assertThat(logs())
                    .as("after %d operations", operations)
                    .singleElement()
                    .asString()
                    .matches(losesPower && interrupted ? "/data/[ab] ends at 10" : "/data/b ends at 10");
            assertThat(storage.values()).as("after %d operations", operations).isEqualTo(TEN.subList(2, 10));
        }
    }

    private static TestStorage started(long seed, LogConfig config) {
        var storage = new TestStorage(seed, config);
        storage.paths = List.of(FIRST, SECOND);
        storage.start();
        return storage;
    }

    private static TestStorage filled(long seed, LogConfig config) {
        TestStorage storage = started(seed, config);
        TEN.forEach(storage::append);
        storage.log().setHighWatermark(10);
        storage.simulation.runReady();
        return storage;
    }

    private void move() {
        assertThat(storage.manager.moves().move(ORDERS, SECOND.toString())).isTrue();
    }

    private void moveHalfway() {
        storage.manager.moves().throttle(BATCH_BYTES);
        move();
        storage.simulation.runUntil(() -> logs().contains("/data/b is copied up to 5"));
        storage.manager.moves().throttle(0);
    }

    private void finish() {
        storage.manager.moves().throttle(RateLimit.NONE);
        storage.simulation.runReady();
    }

    private List<String> logs() {
        return storage.manager.usage(any -> true).stream()
                .flatMap(directory -> directory.logs().stream()
                        .map(log -> directory.path()
                                + (log.isFuture() ? " is copied up to " : " ends at ")
                                + log.endOffset()))
                .toList();
    }
}
