package io.rookery.log.stray;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.SECOND;
import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.TestStorage.TOPIC_ID;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.TestStorage.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.FutureLogName;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class StrayLogTest {
    private static final TopicPartition RECOVERED = new TopicPartition("recovered", 0);
    private static final Uuid OTHER_ID = new Uuid(8, 8);

    private TestStorage storage = TestStorage.started(TINY);

    @Test
    void logComesBackAsItWasAfterAPowerFailureAndAnyTime() {
        storage.append("a", "b", "c", "d", "e");
        storage.log().setHighWatermark(4);
        storage.log().raiseStartOffset(1);

        storage.manager.setAside(ORDERS);
        storage.losePower();
        storage.config = TINY.with(LogConfig.Retention.FOREVER.withMillis(1).withBytes(1));
        storage.start();
        storage.simulation.runFor(Duration.ofHours(2).toMillis());

        assertThat(storage.manager.partitions()).isEmpty();
        StrayLog stray = storage.manager.strays().find(ORDERS, TOPIC_ID).orElseThrow();
        assertThat(stray.offsets()).isEqualTo(new StrayLog.Offsets(1, 5, 4, 0));
        assertThat(storage.manager.strays().find(ORDERS, OTHER_ID)).isEmpty();
        storage.config = TINY;
        storage.manager.restore(stray, ORDERS, TOPIC_ID, TINY);
        storage.losePower();
        storage.start();
        assertThat(storage.values()).containsExactly("b", "c", "d", "e");
        assertThat(storage.log().highWatermark()).isEqualTo(4);
        assertThat(storage.manager.strays().all()).isEmpty();
    }

    @Test
    void nextLogOfTheNameInheritsNoCheckpoint() {
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(3);
        storage.log().raiseStartOffset(2);
        storage.restart();

        storage.manager.setAside(ORDERS);
        storage.append("new");

        assertThat(storage.killAndStart().highWatermark()).isZero();
        assertThat(storage.values()).containsExactly("new");
    }

    @Test
    void longestNameIsCutOnlyInTheDirectory() {
        var partition = new TopicPartition("t".repeat(249), 12);
        storage.log(partition);

        storage.manager.setAside(partition);
        storage.stop();
        storage.start();

        assertThat(only().partition()).isEqualTo(partition);
        assertThat(only().path().getFileName().toString()).hasSize(255).matches("@t+-12\\.[0-9a-f]{32}-stray");
    }

    @Test
    void oneThatKafkaSetAsideIsListedAndNeverComesBackByItself() throws IOException {
        storage.append("a");
        storage.stop();
        storage.disk.rename(file(""), FIRST.resolve("orders-0." + "a".repeat(32) + "-stray"));
        storage.start();

        assertThat(only().cause()).isEqualTo(StrayLog.Cause.UNKNOWN);
        assertThat(storage.manager.strays().find(ORDERS, TOPIC_ID)).isEmpty();
        assertThat(restored(only())).containsExactly("a");
    }

    @Test
    void deletionFreesTheDisk() throws IOException {
        storage.append("a");
        storage.manager.setAside(ORDERS);
        Path path = only().path();

        storage.manager.strays().delete(path);
        storage.simulation.runReady();

        assertThat(storage.disk.list(FIRST)).noneMatch(name -> name.contains("orders"));
        assertRefused(
                ErrorCode.LOG_DIR_NOT_FOUND, () -> storage.manager.strays().delete(path));
    }

    @Test
    void noRecordIsLostWhereverTheCutOfATailIsInterrupted() {
        boolean finished = false;
        for (int operations = 0; !finished; operations++) {
            storage = new TestStorage(operations, TINY);
            storage.start();
            storage.append("a", "b", "c", "d", "e", "f", "g");
            Log log = storage.restart();
            storage.failAfter(operations);
            try {
                log.setAsideFrom(1);
                finished = true;
                assertThat(log.endOffset()).isOne();
            } catch (ApiException interrupted) {
                assertThat(interrupted.code()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
            }
            storage.losePower();
            storage.start();

            List<String> kept = new ArrayList<>(storage.values());
            storage.manager.strays().all().forEach(stray -> kept.addAll(restored(stray)));
            assertThat(kept).as("after %d operations", operations).containsOnly("a", "b", "c", "d", "e", "f", "g");
        }
    }

    @Test
    void cutBelowTheFirstSegmentKeepsThemAll() {
        storage.log().restartAt(10);
        storage.append("a", "b", "c");

        storage.log().setAsideFrom(0);

        assertThat(storage.log().endOffset()).isZero();
        assertThat(restored(only())).containsExactly("a", "b", "c");
    }

    @Test
    void recoveryKeepsWhatLiesBeyondDamage() throws IOException {
        storage.append("a", "b", "c", "d", "e");
        storage.stop();
        storage.disk.delete(FIRST.resolve(CleanShutdownFile.NAME));
        storage.disk.delete(FIRST.resolve(OffsetCheckpoint.RECOVERY_POINT.fileName()));
        int size = storage.read(file(0, "log")).length;
        storage.flipByte(file(0, "log"), size - 2);

        storage.start();

        assertThat(storage.values()).containsExactly("a");
        List<StrayLog> strays = storage.manager.strays().all();
        assertThat(strays)
                .extracting(StrayLog::cause)
                .containsExactly(StrayLog.Cause.DAMAGED, StrayLog.Cause.TRUNCATED);
        assertThat(strays.get(0).bytes()).isEqualTo(size / 2);
        assertThat(restored(strays.get(1))).containsExactly("c", "d", "e");
    }

    @Test
    void tornWriteIsSimplyDropped() throws IOException {
        storage.append("a", "b");
        storage.kill();
        byte[] whole = storage.read(file(0, "log"));
        storage.write(file(0, "log"), Arrays.copyOf(whole, whole.length - 5));

        storage.start();

        assertThat(storage.values()).containsExactly("a");
        assertThat(storage.manager.strays().all()).isEmpty();
    }

    @Test
    void copyOfAMoveIsNotCutToMatchALogThatWasCreatedInItsAbsence() throws IOException {
        storage.stop();
        storage.paths = List.of(SECOND);
        storage.start();
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(3);
        storage.stop();
        storage.disk.rename(SECOND.resolve("orders-0"), SECOND.resolve(FutureLogName.of(ORDERS, 1)));
        storage.paths = List.of(FIRST);
        storage.start();
        storage.log();
        storage.stop();

        storage.paths = List.of(FIRST, SECOND);
        storage.start();

        assertThat(restored(only())).containsExactly("a", "b", "c");
    }

    @Test
    void logThatNoReplicaHasTakenOnIsLeftToNoRetention() {
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(3);
        storage.stop();
        storage.config = TINY.with(LogConfig.Retention.FOREVER.withMillis(1));
        storage.start();

        storage.simulation.runFor(Duration.ofMinutes(10).toMillis());
        assertThat(storage.values()).containsExactly("a", "b", "c");

        storage.simulation.runFor(Duration.ofMinutes(10).toMillis());
        assertThat(storage.values()).isEmpty();
    }

    @Test
    void noLogIsCreatedOverADirectoryThatExists() throws IOException {
        storage.write(file(0, "log"), "another topic's");

        assertThatThrownBy(storage::log).isInstanceOf(ApiException.class).hasMessageContaining("ignores case");
        storage.manager.delete(ORDERS);

        assertThat(storage.disk.list(file(""))).hasSize(1);
        assertThat(storage.text(file(0, "log"))).isEqualTo("another topic's");
        assertThat(storage.log(RECOVERED).endOffset()).isZero();
    }

    private StrayLog only() {
        assertThat(storage.manager.strays().all()).hasSize(1);
        return storage.manager.strays().all().get(0);
    }

    /** Serves it as another topic, and deletes that again. */
    private List<String> restored(StrayLog stray) {
        storage.manager.strays().restoreAs(stray.path(), new StrayLog.Topic(RECOVERED.topic(), OTHER_ID));
        storage.manager.restore(
                storage.manager.strays().find(RECOVERED, OTHER_ID).orElseThrow(), RECOVERED, OTHER_ID, TINY);
        Log log = storage.manager.find(RECOVERED).orElseThrow();
        assertThat(log.topicId()).isEqualTo(OTHER_ID);
        List<String> values = TestBatches.values(TestStorage.bytes(log));
        storage.manager.delete(RECOVERED);
        return values;
    }
}
