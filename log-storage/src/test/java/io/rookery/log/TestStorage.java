package io.rookery.log;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.manager.LogManager;
import io.rookery.log.manager.StorageListener;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;

/** One broker's storage on a simulated disk, which a test can stop in three ways. */
public final class TestStorage implements StorageListener {
    public static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    public static final Uuid TOPIC_ID = new Uuid(7, 7);
    public static final Path FIRST = Path.of("/data/a");
    public static final Path SECOND = Path.of("/data/b");
    public static final LogConfig KEEP_ALL = LogConfig.DEFAULT.with(LogConfig.Retention.FOREVER);
    /** Two batches of one short record fill a segment. */
    public static final LogConfig TINY = KEEP_ALL.with(SegmentConfig.DEFAULT.withMaxBytes(160));

    public final Simulation simulation;
    public final MemoryDisk disk;
    public final List<String> events = new ArrayList<>();
    public List<Path> paths = List.of(FIRST);
    public StorageConfig storageConfig = StorageConfig.DEFAULT;
    public LogConfig config;
    public LogManager manager;
    private Scheduler scheduler;

    public TestStorage(long seed, LogConfig config) {
        this.config = config;
        simulation = new Simulation(seed);
        disk = new MemoryDisk(simulation);
    }

    public static TestStorage started(LogConfig config) {
        var storage = new TestStorage(1, config);
        storage.start();
        return storage;
    }

    public void start() {
        scheduler = simulation.newScheduler();
        LogDirectories directories = simulation.resultOf(LogDirectories.lock(disk, paths, scheduler.diskWorkers()));
        directories.stamp(1, "cluster");
        manager = simulation.resultOf(
                LogManager.load(directories, storageConfig, topic -> config, simulation, scheduler, this));
    }

    public Log log() {
        return log(ORDERS);
    }

    public Log log(TopicPartition partition) {
        return manager.getOrCreate(partition, TOPIC_ID, config);
    }

    public void stop() {
        simulation.resultOf(manager.shutdown());
        scheduler.close();
    }

    public void kill() {
        scheduler.close();
        disk.kill();
    }

    public void losePower() {
        scheduler.close();
        disk.crash(simulation.random());
    }

    public Log restart() {
        stop();
        start();
        return log();
    }

    public Log killAndStart() {
        kill();
        start();
        return log();
    }

    /** Lets this many more operations through, and fails all that follow. */
    public void failAfter(int operations) {
        var left = new AtomicInteger(operations);
        disk.failWhen((operation, path) -> left.getAndDecrement() <= 0);
    }

    /** Appends a batch for each value. */
    public void append(String... values) {
        for (String value : values) {
            log().appendAsLeader(TestBatches.at(simulation.wallMillis(), value), 0, CLIENT);
        }
    }

    public List<String> values() {
        return TestBatches.values(bytes(log()));
    }

    public static ByteBuf bytes(Log log) {
        ByteBuf all = Unpooled.buffer();
        long offset = log.startOffset();
        while (true) {
            Records records = log.read(offset, Long.MAX_VALUE, 1 << 20, true).records();
            if (records.sizeInBytes() == 0) {
                return all;
            }
            int from = all.writerIndex();
            records.copyTo(all);
            records.release();
            List<RecordBatch> batches = batches(all.slice(from, all.writerIndex() - from));
            offset = batches.get(batches.size() - 1).lastOffset() + 1;
        }
    }

    public static List<RecordBatch> batches(ByteBuf bytes) {
        List<RecordBatch> batches = new ArrayList<>();
        for (int at = 0; at < bytes.writerIndex(); at += new RecordBatch(bytes, at).sizeInBytes()) {
            batches.add(new RecordBatch(bytes, at));
        }
        return batches;
    }

    public static boolean knowsProducer(Log log, long producerId) {
        return log.producers().stream().anyMatch(producer -> producer.id() == producerId);
    }

    public static ByteBuf placed(long offset, int epoch, ByteBuf batch) {
        RecordBatch.first(batch).place(offset, epoch);
        return batch;
    }

    /** Sets attribute bits that no builder offers. */
    public static ByteBuf flagged(int bits, ByteBuf batch) {
        batch.setShort(21, batch.getShort(21) | bits);
        var checksum = new CRC32C();
        checksum.update(batch.nioBuffer(21, batch.readableBytes() - 21));
        return batch.setInt(17, (int) checksum.getValue());
    }

    public static void assertRefused(ErrorCode code, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    public static Path file(String name) {
        return FIRST.resolve("orders-0").resolve(name);
    }

    public static Path file(long offset, String suffix) {
        return file("%020d.%s".formatted(offset, suffix));
    }

    /** The offsets in the names of the partition's files that have this suffix. */
    public List<Long> offsetsOf(String suffix) throws IOException {
        return disk.list(file("")).stream()
                .filter(name -> name.endsWith("." + suffix))
                .map(name -> Long.parseLong(name.substring(0, 20)))
                .toList();
    }

    public byte[] read(Path file) throws IOException {
        return disk.readAll(file).orElseThrow();
    }

    public String text(Path file) throws IOException {
        return new String(read(file), UTF_8);
    }

    public void write(Path file, String text) throws IOException {
        write(file, text.getBytes(UTF_8));
    }

    public void write(Path file, byte[] content) throws IOException {
        disk.createDirectories(file.getParent());
        disk.replace(file, content);
    }

    public void flipByte(Path file, int position) throws IOException {
        byte[] content = read(file);
        content[position] ^= 1;
        try (DiskFile open = disk.open(file)) {
            open.write(ByteBuffer.wrap(content), 0);
        }
    }

    /** The operations that an action costs, besides the periodic measuring of free space. */
    public List<MemoryDisk.Operation> costOf(Runnable action) {
        List<MemoryDisk.Operation> operations = new ArrayList<>();
        disk.failWhen((operation, path) ->
                !(operation == MemoryDisk.Operation.STATUS && paths.contains(path)) && !operations.add(operation));
        action.run();
        disk.failWhen((operation, path) -> false);
        return operations;
    }

    @Override
    public void onDirectoryFailed(Path directory, List<TopicPartition> partitions, boolean wasLast) {
        events.add(directory + " failed with " + partitions + (wasLast ? ", the last" : ""));
    }

    @Override
    public void onStartOffsetMoved(TopicPartition partition) {
        events.add(partition + " starts later");
    }
}
