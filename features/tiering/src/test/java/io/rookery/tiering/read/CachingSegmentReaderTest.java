package io.rookery.tiering.read;

import static io.rookery.tiering.layout.RemoteIndex.BLOCK_BYTES;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.log.LogPrefix;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.layout.SegmentIndexer;
import io.rookery.tiering.store.MemoryBucket;
import io.rookery.tiering.store.MemoryBucket.Operation;
import io.rookery.tiering.store.MemoryBucket.Outcome;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CachingSegmentReaderTest {
    private static final int MIB = 1 << 20;
    private static final NextSegment NONE = () -> completedFuture(Optional.empty());

    private final Simulation simulation = new Simulation(1);
    private final MemoryBucket bucket = new MemoryBucket(simulation);
    private final ManifestNode segment = store("a");
    private CachingSegmentReader reader = reader(64 * MIB);

    @Test
    void aSeekFetchesOnlyTheIndexAndItsOwnBlocksAndThenNothing() {
        var first = reader.index("a", segment);
        var second = reader.index("a", segment);
        simulation.resultOf(Stages.all(List.of(first, second)));
        read("a", 5 * MIB + 3, 1000, NONE);
        simulation.runFor(100);
        assertThat(reader.cachedBlocks()).isOne();
        assertThat(gets()).isEqualTo(2);

        bucket.decideBy(request -> Outcome.FAILS);
        read("a", 5 * MIB + 9, 1000, NONE);
    }

    @Test
    void aConsumerThatGoesOnSeldomWaitsAndMakesFewRequests() {
        ManifestNode following = store("b");
        NextSegment next = () -> completedFuture(Optional.of(new NextSegment.Found("b", following)));
        bucket.delayBy(request -> 15);
        int waits = 0;

        for (String key : List.of("a", "b")) {
            for (int position = 0; position < segment.bytes(); position += MIB - 5000) {
                long before = simulation.monotonicMillis();
                read(key, position, (int) Math.min(MIB, segment.bytes() - position), key.equals("a") ? next : NONE);
                waits += simulation.monotonicMillis() - before > 5 ? 1 : 0;
                simulation.runFor(10);
            }
        }

        assertThat(waits).isEqualTo(2);
        assertThat(gets()).as("for 48 MB").isLessThanOrEqualTo(19);
    }

    @Test
    void consumersThatStopSoonLeaveLittleBehind() {
        read("a", 0, MIB, NONE);
        read("a", MIB, MIB, NONE);
        simulation.runFor(100);

        assertThat(reader.cachedBlocks() * BLOCK_BYTES).isBetween(3 * MIB, 6 * MIB);
    }

    @Test
    void readsAtRandomGetTheirBytesFromACacheThatStaysSmall() {
        reader = reader(MIB);
        var random = new Random(1);
        RemoteIndex index = simulation.resultOf(reader.index("a", segment));
        bucket.delayBy(request -> random.nextInt(20));
        List<CompletionStage<Void>> checks = new ArrayList<>();

        for (int count = 0; count < 300; count++) {
            int position = index.bytes() - 1 - random.nextInt(4 * MIB);
            int length = 1 + random.nextInt(Math.min(index.bytes() - position, random.nextBoolean() ? 1000 : 2 * MIB));
            checks.add(read("a", index, position, length, NONE)
                    .thenAccept(bytes -> assertIsStored(bytes, "a", position, length)));
            simulation.runFor(random.nextInt(10));
            assertThat(reader.cachedBlocks()).isLessThanOrEqualTo(8);
        }

        simulation.resultOf(Stages.all(checks));
    }

    @Test
    void damageFailsOnlyTheReadsOfItsBlockAndIsNotKept() {
        bucket.objects().get("a")[3 * BLOCK_BYTES]++;
        for (int block : List.of(0, 1, 2, 4)) {
            read("a", block * BLOCK_BYTES, BLOCK_BYTES, NONE);
        }
        assertThatThrownBy(() -> read("a", 3 * BLOCK_BYTES, 1, NONE)).hasMessageContaining("a is damaged");

        bucket.objects().get("a")[3 * BLOCK_BYTES]--;
        read("a", 3 * BLOCK_BYTES, 1, NONE);
    }

    @Test
    void aReadThatFailsEndsOnlyWhenNothingMoreIsWrittenToItsBuffer() {
        RemoteIndex index = simulation.resultOf(reader.index("a", segment));
        bucket.objects().get("a")[0]++;
        bucket.delayBy(request -> 500);
        read("a", index, BLOCK_BYTES, 1, NONE);
        bucket.heal();

        var both = read("a", index, 0, 2 * BLOCK_BYTES, NONE).toCompletableFuture();
        simulation.runFor(400);
        assertThat(both).isNotDone();
        simulation.runFor(1000);
        assertThat(both).isCompletedExceptionally();
    }

    @Test
    void aRangeThatBeginsAgainGivesEachBlockOnceAndNoneAfterItsEnd() {
        byte[] stored = bucket.objects().get("a");
        List<Integer> numbers = new ArrayList<>();
        var blocks = new BlockAssembler(3 * BLOCK_BYTES + 5, (bytes, number) -> {
            assertIsStored(bytes, "a", number * BLOCK_BYTES, BLOCK_BYTES);
            numbers.add(number);
        });

        blocks.accept(0, ByteBuffer.wrap(stored, 0, BLOCK_BYTES + 7));
        for (int at = 0; at < 2 * BLOCK_BYTES; at += 9000) {
            blocks.accept(at, ByteBuffer.wrap(stored, at, 9000));
        }
        assertThat(blocks.close()).isEqualTo(2);
        blocks.accept(0, ByteBuffer.wrap(stored, 0, 3 * BLOCK_BYTES + 5));

        assertThat(numbers).containsExactly(0, 1);
    }

    @Test
    void aFailureIsNotKept() {
        bucket.decideBy(request -> Outcome.FAILS);
        assertThatThrownBy(() -> read("a", 0, 1, NONE)).hasMessageContaining("does not answer");

        bucket.heal();
        read("a", 0, 1, NONE);
    }

    @Test
    void aRequestThatHangsHoldsUpNoLaterRead() {
        RemoteIndex index = simulation.resultOf(reader.index("a", segment));
        bucket.delayBy(request -> 30_000);
        var first = read("a", index, 0, 1, NONE).toCompletableFuture();
        simulation.runFor(RemoteIndexCache.STALE_MILLIS);
        bucket.heal();
        long before = simulation.monotonicMillis();

        read("a", 0, 1, NONE);

        assertThat(simulation.monotonicMillis() - before).isLessThan(100);
        simulation.runFor(10);
        assertThat(first).isCompleted();
    }

    @Test
    void whatWasReadAheadOutlastsSeeksButNotItsConsumer() {
        var cache = new BlockCache(4L * BLOCK_BYTES, simulation);
        IntStream.range(0, 20)
                .forEach(block -> cache.put(new BlockCache.Id("a", block), ByteBuffer.allocate(1), block < 3));
        assertThat(cache.contains(new BlockCache.Id("a", 0))).isTrue();
        assertThat(cache.roomAhead()).isZero();

        simulation.runFor(BlockCache.RESERVED_MILLIS);

        assertThat(cache.roomAhead()).isEqualTo(3);
    }

    private int gets() {
        return bucket.requests(Operation.GET);
    }

    private void read(String key, int position, int length, NextSegment next) {
        assertIsStored(
                simulation.resultOf(
                        reader.index(key, segment).thenCompose(index -> read(key, index, position, length, next))),
                key,
                position,
                length);
    }

    private CompletionStage<ByteBuffer> read(
            String key, RemoteIndex index, int position, int length, NextSegment next) {
        ByteBuffer target = ByteBuffer.allocate(length);
        return reader.read(key, index, position, target, next).thenApply(filled -> target);
    }

    private void assertIsStored(ByteBuffer bytes, String key, int position, int length) {
        assertThat(bytes.mismatch(ByteBuffer.wrap(bucket.objects().get(key), position, length)))
                .isEqualTo(-1);
    }

    private CachingSegmentReader reader(int cacheBytes) {
        Scheduler scheduler = simulation.newScheduler();
        return new CachingSegmentReader(
                bucket.connect("test", scheduler), cacheBytes, new Environment(simulation, scheduler, new Random(1)));
    }

    private ManifestNode store(String key) {
        var indexer = new SegmentIndexer(0, 1000, 1000);
        ByteBuf object = Unpooled.buffer();
        for (int offset = 0; offset < 240; offset++) {
            ByteBuf batch =
                    TestBatches.at(1000, "%s%03d.".formatted(key, offset).repeat(20_000));
            RecordBatch.first(batch).place(offset, 0);
            indexer.add(batch, List.of());
            object.writeBytes(batch);
        }
        SegmentIndexer.Indexed indexed = indexer.finish(new LogPrefix(240, List.of(), Bytes.EMPTY), 0, new Uuid(1, 2));
        bucket.objects()
                .put(key, ByteBufUtil.getBytes(object.writeBytes(indexed.index().toArray())));
        return indexed.node();
    }
}
