package io.rookery.log.local;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.CleanerConfig;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.StorageConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.manager.DirectoryUsage;
import io.rookery.log.manager.LogManager;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real threads on the real disk, to try the locks. */
class LogStressTest {
    private static final int WRITERS = 3;
    private static final int BATCHES = 2000;

    @TempDir
    Path directory;

    private final Scheduler scheduler = new ThreadScheduler("storage", 2);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Path> failures = new CopyOnWriteArrayList<>();
    private final AtomicBoolean writing = new AtomicBoolean(true);

    @AfterEach
    void stopThreads() {
        writing.set(false);
        threads.shutdown();
        scheduler.close();
        assertThat(failures).isEmpty();
    }

    @Test
    void writersReadersFlushesAndMovesLoseNothing() throws Exception {
        LogConfig config = TestStorage.KEEP_ALL.with(SegmentConfig.DEFAULT
                .withMaxBytes(20_000)
                .withMaxAgeMillis(1000)
                .withMaxIndexBytes(1 << 20)
                .withIndexIntervalBytes(100));
        LogManager manager = load(config);
        Log log = manager.getOrCreate(TestStorage.ORDERS, TestStorage.TOPIC_ID, config);
        List<Future<?>> others = List.of(
                whileWriting(log::flush),
                whileWriting(() -> readSome(log)),
                whileWriting(log::largestTimestamp),
                whileWriting(() -> moveToAndFro(manager, TestStorage.ORDERS)));
        List<Future<?>> writers = IntStream.range(0, WRITERS)
                .<Future<?>>mapToObj(producer -> threads.submit(() -> {
                    for (int sequence = 0; sequence < BATCHES; sequence++) {
                        log.appendAsLeader(
                                TestBatches.idempotent(producer, 0, sequence, producer + ":" + sequence), 0, CLIENT);
                    }
                }))
                .toList();
        finish(writers, others);
        manager.shutdown().toCompletableFuture().join();

        LogManager reloaded = load(config);
        List<String> values = TestBatches.values(
                TestStorage.bytes(reloaded.find(TestStorage.ORDERS).orElseThrow()));
        reloaded.shutdown().toCompletableFuture().join();
        for (int producer = 0; producer < WRITERS; producer++) {
            String prefix = producer + ":";
            assertThat(values.stream().filter(value -> value.startsWith(prefix)).toList())
                    .isEqualTo(IntStream.range(0, BATCHES)
                            .mapToObj(sequence -> prefix + sequence)
                            .toList());
        }
    }

    @Test
    void searchesSurviveTruncation() throws Exception {
        LogConfig config = TestStorage.KEEP_ALL.with(SegmentConfig.DEFAULT
                .withMaxBytes(2_000)
                .withMaxAgeMillis(1000)
                .withMaxIndexBytes(1 << 20)
                .withIndexIntervalBytes(100));
        LogManager manager = load(config);
        Log log = manager.getOrCreate(TestStorage.ORDERS, TestStorage.TOPIC_ID, config);
        log.appendAsLeader(TestBatches.of("first"), 0, CLIENT);
        List<Future<?>> others = List.of(
                whileWriting(
                        () -> assertThat(log.largestTimestamp().orElseThrow().offset())
                                .isZero()),
                whileWriting(
                        () -> log.read(1, Long.MAX_VALUE, 1500, true).records().release()));
        finish(
                List.of(threads.submit(() -> {
                    for (int round = 1; round <= 40; round++) {
                        for (int batch = 0; batch < 50; batch++) {
                            log.appendAsLeader(TestBatches.of("x".repeat(round)), round, CLIENT);
                        }
                        log.truncateTo(1 + round % 7);
                    }
                })),
                others);

        assertThat(TestBatches.values(TestStorage.bytes(log))).hasSize(1 + 40 % 7);
        manager.shutdown().toCompletableFuture().join();
    }

    @Test
    void compactionAndRetentionRunBesideWritesReadsAndDeletion() throws Exception {
        LogConfig config = TestStorage.KEEP_ALL
                .with(SegmentConfig.DEFAULT
                        .withMaxBytes(5_000)
                        .withMaxAgeMillis(50)
                        .withMaxIndexBytes(1 << 20)
                        .withIndexIntervalBytes(100))
                .with(LogConfig.Compaction.DEFAULT
                        .withEnabled(true)
                        .withMinDirtyRatio(0.01)
                        .withDeleteRetentionMillis(0));
        LogManager manager = load(config);
        Log log = manager.getOrCreate(TestStorage.ORDERS, TestStorage.TOPIC_ID, config);
        var other = new TopicPartition("other", 0);
        List<Future<?>> others = List.of(
                whileWriting(() -> TestStorage.bytes(log)),
                whileWriting(() -> moveToAndFro(manager, other)),
                whileWriting(() -> {
                    Log brief = manager.getOrCreate(
                            other, Uuid.ZERO, config.with(LogConfig.Retention.FOREVER.withBytes(5000)));
                    for (int index = 0; index < 300; index++) {
                        brief.setHighWatermark(brief.appendAsLeader(TestBatches.keyed(1, "k=v"), 0, CLIENT)
                                        .lastOffset()
                                + 1);
                    }
                    manager.delete(other);
                }));
        finish(
                List.of(threads.submit(() -> {
                    for (int index = 0; index < 3000; index++) {
                        log.setHighWatermark(log.appendAsLeader(
                                                TestBatches.keyed(1, index % 3 + "=" + index), 0, CLIENT)
                                        .lastOffset()
                                + 1);
                    }
                    await().atMost(Duration.ofMinutes(2))
                            .until(() ->
                                    TestBatches.values(TestStorage.bytes(log)).equals(List.of("2997", "2998", "2999")));
                })),
                others);
        manager.shutdown().toCompletableFuture().join();
    }

    private static void moveToAndFro(LogManager manager, TopicPartition partition) {
        List<DirectoryUsage> unused = manager.usage(partition::equals).stream()
                .filter(usage -> usage.logs().isEmpty())
                .toList();
        try {
            if (unused.size() == 1) {
                manager.moves().move(partition, unused.get(0).path().toString());
            }
        } catch (ApiException beingDeleted) {
            assertThat(beingDeleted.code()).isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
    }

    private static void readSome(Log log) {
        long end = log.endOffset();
        for (long offset : List.of(end / 2, Math.max(0, end - 2))) {
            ByteBuf copy = Unpooled.buffer();
            Records records = log.read(offset, end, 500, true).records();
            records.copyTo(copy);
            records.release();
            long expected = offset;
            for (RecordBatch batch : TestStorage.batches(copy)) {
                assertThat(batch.hasValidChecksum()).isTrue();
                assertThat(batch.baseOffset()).isEqualTo(expected++).isLessThan(end);
            }
            assertThat(copy.isReadable()).isEqualTo(offset < end);
        }
    }

    private LogManager load(LogConfig config) {
        var busy = StorageConfig.DEFAULT
                .with(StorageConfig.Checkpoints.DEFAULT
                        .withHighWatermarkMillis(10)
                        .withRecoveryPointMillis(10)
                        .withStartOffsetMillis(10))
                .with(StorageConfig.ProducerExpiry.DEFAULT
                        .withAfterMillis(Long.MAX_VALUE)
                        .withCheckMillis(10))
                .with(StorageConfig.RetentionChecks.DEFAULT
                        .withInitialDelayMillis(0)
                        .withIntervalMillis(10))
                .with(CleanerConfig.DEFAULT
                        .withThreads(2)
                        .withBackoffMillis(10)
                        .withDedupeBufferBytes(1 << 20)
                        .withIoBufferBytes(1 << 12))
                .withMaxOpenFiles(4);
        LogDirectories directories = LogDirectories.lock(
                        new FileSystemDisk(), List.of(directory.resolve("a"), directory.resolve("b")), Runnable::run)
                .toCompletableFuture()
                .join();
        directories.stamp(1, "cluster");
        return LogManager.load(
                        directories,
                        busy,
                        topic -> config,
                        new SystemClock(),
                        scheduler,
                        (failed, partitions, wasLast) -> failures.add(failed))
                .toCompletableFuture()
                .join();
    }

    private Future<?> whileWriting(Runnable task) {
        return threads.submit(() -> {
            while (writing.get()) {
                task.run();
                Thread.yield();
            }
        });
    }

    private void finish(List<Future<?>> writers, List<Future<?>> others) throws Exception {
        for (Future<?> writer : writers) {
            writer.get();
        }
        writing.set(false);
        for (Future<?> other : others) {
            other.get();
        }
    }
}
