package io.rookery.benchmarks.micro;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;

import io.netty.buffer.ByteBuf;
import io.rookery.log.Appended;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.LogRead;
import io.rookery.log.StorageConfig;
import io.rookery.log.manager.LogManager;
import io.rookery.log.manager.StorageListener;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A real log of a million small batches, in a temporary folder. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class LogBenchmark {
    private static final int BATCHES = 1_000_000;
    private static final TopicPartition PARTITION = new TopicPartition("orders", 0);

    private final ByteBuf batch = BenchmarkBatches.of(1);
    private final SplittableRandom random = new SplittableRandom(1);
    private final ThreadScheduler scheduler = new ThreadScheduler("benchmark", 1);
    private Path folder;
    private LogManager logs;
    private Log log;

    @Setup
    public void fill() throws IOException {
        folder = Files.createTempDirectory("rookery-benchmark");
        LogDirectories directories = LogDirectories.lock(new FileSystemDisk(), List.of(folder), Runnable::run)
                .toCompletableFuture()
                .join();
        directories.stamp(1, "benchmark");
        StorageListener unheard = (directory, partitions, wasLast) -> {};
        logs = LogManager.load(
                        directories,
                        StorageConfig.DEFAULT,
                        topic -> LogConfig.DEFAULT,
                        new SystemClock(),
                        scheduler,
                        unheard)
                .toCompletableFuture()
                .join();
        log = logs.getOrCreate(PARTITION, new Uuid(1, 1), LogConfig.DEFAULT);
        for (int i = 0; i < BATCHES; i++) {
            append();
        }
    }

    @TearDown
    public void remove() throws IOException {
        logs.abandon().toCompletableFuture().join();
        scheduler.close();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }

    @Benchmark
    public Appended append() {
        return log.appendAsLeader(batch, 0, CLIENT);
    }

    /** Through the sparse index, and then a scan to the batch. */
    @Benchmark
    public LogRead findOldOffset() {
        return read(random.nextInt(BATCHES / 2));
    }

    @Benchmark
    public LogRead findRecentOffset() {
        return read(BATCHES - 1 - random.nextInt(32));
    }

    private LogRead read(long offset) {
        LogRead read = log.read(offset, BATCHES, 1, true);
        read.records().release();
        return read;
    }
}
