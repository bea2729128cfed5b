package io.rookery.log.manager;

import static io.rookery.log.TestStorage.FIRST;
import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.ORDERS;
import static io.rookery.log.TestStorage.SECOND;
import static io.rookery.log.TestStorage.assertRefused;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.StorageConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk.Operation;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogManagerTest {
    private static final TopicPartition OTHER = new TopicPartition("other", 0);

    private final TestStorage storage = new TestStorage(1, KEEP_ALL);

    @BeforeEach
    void useTwoDirectories() {
        storage.paths = List.of(FIRST, SECOND);
    }

    @Test
    void newLogsAreSpreadAndCostNoSyncAndNoOpenFile() throws IOException {
        storage.start();
        List<Operation> cost = storage.costOf(() -> IntStream.range(0, 100)
                .forEach(partition ->
                        storage.log(new TopicPartition("orders", partition)).beginEpoch(0)));

        assertThat(cost).doesNotContain(Operation.SYNC);
        assertThat(storage.disk.openFiles()).isZero();
        assertThat(storage.disk.list(SECOND))
                .filteredOn(name -> name.startsWith("orders"))
                .hasSize(50);
    }

    @Test
    void openFilesAreBounded() {
        storage.storageConfig = StorageConfig.DEFAULT.withMaxOpenFiles(3);
        storage.start();
        for (int index = 0; index < 20; index++) {
            storage.log(new TopicPartition("orders", index % 10))
                    .appendAsLeader(TestBatches.of("v" + index), 0, CLIENT);
            assertThat(storage.disk.openFiles()).isLessThanOrEqualTo(3);
        }
        assertThat(storage.values()).containsExactly("v0", "v10");
    }

    @Test
    void offsetsAndTheTopicIdSurviveAndUnchangedLogsAreNotWrittenAgain() {
        storage.start();
        storage.manager.getOrCreate(ORDERS, Uuid.ZERO, KEEP_ALL);
        storage.append("a", "b", "c");
        storage.log().setHighWatermark(2);
        storage.log().raiseStartOffset(1);
        storage.stop();
        assertThat(storage.costOf(storage::start)).doesNotContain(Operation.WRITE);
        Log log = storage.manager.find(ORDERS).orElseThrow();

        assertThat(log.topicId()).isEqualTo(TestStorage.TOPIC_ID);
        assertThat(List.of(log.startOffset(), log.highWatermark(), log.endOffset()))
                .containsExactly(1L, 2L, 3L);
        assertThat(storage.costOf(storage::stop))
                .as("the two markers")
                .filteredOn(Operation.WRITE::equals)
                .hasSize(2);
        assertRefused(ErrorCode.NOT_LEADER_OR_FOLLOWER, () -> log.appendAsLeader(TestBatches.of("d"), 0, CLIENT));
    }

    @Test
    void theCheckpointsOfADeletedLogDoNotReachItsSuccessor() {
        storage.start();
        storage.append("a", "b");
        storage.log().setHighWatermark(2);
        storage.log().raiseStartOffset(2);
        Log deleted = storage.restart();
        storage.manager.delete(ORDERS);
        storage.append("c", "d", "e");

        assertRefused(ErrorCode.NOT_LEADER_OR_FOLLOWER, () -> deleted.read(2, 2, 100, true));
        assertThat(storage.killAndStart().highWatermark()).isZero();
        assertThat(storage.values()).containsExactly("c", "d", "e");
    }

    @Test
    void aDeletedLogGoesAfterItsDelayOrAtTheNextStart() throws IOException {
        var longName = new TopicPartition("t".repeat(249), 0);
        storage.paths = List.of(FIRST);
        storage.start();
        storage.log(longName);
        storage.manager.getOrCreate(
                ORDERS,
                Uuid.ZERO,
                LogConfig.DEFAULT
                        .with(KEEP_ALL.segments())
                        .with(KEEP_ALL.flush())
                        .with(KEEP_ALL.retention())
                        .with(KEEP_ALL.compaction())
                        .withFileDeleteDelayMillis(0));
        storage.manager.delete(longName);
        storage.manager.delete(ORDERS);
        storage.simulation.runReady();

        assertThat(storage.disk.list(FIRST))
                .filteredOn(name -> name.endsWith("-delete"))
                .singleElement()
                .asString()
                .hasSize(255)
                .matches("t+-0\\.[0-9a-f]{32}-delete");
        storage.restart();
        storage.simulation.runReady();
        assertThat(storage.disk.list(FIRST)).noneMatch(name -> name.endsWith("-delete"));
    }

    @Test
    void strayLogsAreLeftAlone() throws IOException {
        Path stray = FIRST.resolve("orders-1." + "a".repeat(32) + "-stray/file");
        storage.write(stray, "kept");
        storage.start();
        storage.simulation.runFor(100_000);

        assertThat(storage.manager.partitions()).isEmpty();
        assertThat(storage.text(stray)).isEqualTo("kept");
    }

    @Test
    void aFailedSyncTakesItsDirectoryAloneOfflineAndLeavesNoCleanMarker() throws IOException {
        storage.start();
        storage.append("a");
        Log log = storage.log();
        Log other = storage.log(OTHER);
        storage.disk.failWhen((operation, path) -> operation == Operation.SYNC && path.startsWith(FIRST));
        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, log::flush);
        storage.disk.failWhen((operation, path) -> false);
        storage.simulation.runReady();

        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, log::flush);
        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, storage::log);
        assertThat(storage.manager.isOffline(ORDERS)).isTrue();
        assertThat(storage.events).containsExactly("/data/a failed with [orders-0]");
        assertThat(other.appendAsLeader(TestBatches.of("b"), 0, CLIENT).baseOffset())
                .isZero();
        storage.stop();
        assertThat(storage.disk.list(FIRST)).doesNotContain(".kafka_cleanshutdown");
        assertThat(storage.disk.list(SECOND)).contains(".kafka_cleanshutdown");
    }

    @Test
    void aDirectoryThatFailsToLoadIsOffline() {
        storage.start();
        storage.append("a");
        storage.stop();
        storage.disk.failWhen((operation, path) ->
                operation == Operation.READ && path.toString().endsWith(".log"));
        storage.start();

        assertThat(storage.manager.isOffline(ORDERS)).isTrue();
        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, storage::log);
    }

    @Test
    void theDirectoriesTellWhoseTheyAreBeforeLoading() throws IOException {
        storage.write(FIRST.resolve("meta.properties"), "\uFEFFversion=0\r\nbroker.id = 4 \r\n");
        storage.disk.createDirectories(FIRST.resolve("my.topic-1-12"));
        try (var directories = LogDirectories.lock(storage.disk, storage.paths, Runnable::run)
                .toCompletableFuture()
                .join()) {
            assertThat(directories.brokerId()).hasValue(4);
            assertThat(directories.clusterId()).isEmpty();
            assertThat(directories.topics()).containsExactly("my.topic-1");
            directories.stamp(4, "c");
            assertThatThrownBy(storage::start)
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("locked by another broker");
        }
        assertThat(storage.text(SECOND.resolve("meta.properties"))).isEqualTo("version=0\nbroker.id=4\ncluster.id=c\n");
    }

    @ParameterizedTest
    @CsvSource({
        "meta.properties, broker.id=2, 'belongs to broker 2, not to broker 1'",
        "meta.properties, cluster.id=x, 'belongs to cluster x, not to cluster cluster'",
        "meta.properties, version=1, KRaft",
        "meta.properties, broker.id=one, is damaged",
        "orders-0/file, '', is in both /data/a and /data/b"
    })
    void aWrongDirectoryIsRefusedBeforeAnythingIsWritten(String name, String content, String reason)
            throws IOException {
        storage.disk.createDirectories(FIRST.resolve("orders-0"));
        storage.write(SECOND.resolve(name), content);
        long writes = storage.disk.count(Operation.WRITE);

        assertThatThrownBy(storage::start).isInstanceOf(StartupException.class).hasMessageContaining(reason);
        assertThat(storage.disk.count(Operation.WRITE)).isEqualTo(writes);
    }
}
