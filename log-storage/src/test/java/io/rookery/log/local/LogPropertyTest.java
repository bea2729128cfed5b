package io.rookery.log.local;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random work on a log, with stops of every kind at any operation of the disk, recovery included. */
class LogPropertyTest {
    private final LogModel model = new LogModel();
    /** What the log was before each truncation that a power failure may yet undo. */
    private final List<List<String>> pasts = new ArrayList<>();

    private TestStorage storage;
    private Random random;
    private long durableOffset;
    private int epoch;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLogIsAlwaysAPrefixOfWhatWasWrittenAndKeepsWhatWasFlushed(int seed) {
        random = new Random(seed * 7919L);
        var segments = SegmentConfig.DEFAULT
                .withMaxBytes(300 << random.nextInt(6))
                .withMaxAgeMillis(1 << 20)
                .withMaxIndexBytes(48 << random.nextInt(6))
                .withIndexIntervalBytes(random.nextInt(300))
                .withPreallocate(random.nextInt(4) == 0);
        storage = new TestStorage(
                seed,
                TestStorage.KEEP_ALL
                        .with(segments)
                        .with(LogConfig.Flush.NEVER.withMessages(seed % 2 == 0 ? Long.MAX_VALUE : 1)));
        storage.paths = List.of(TestStorage.FIRST, TestStorage.SECOND);
        storage.start();
        for (int step = 0; step < 200; step++) {
            if (random.nextInt(12) == 0) {
                failWhileWorking();
            } else {
                work();
            }
            model.check(storage.log(), random);
        }
        storage.stop();
        assertThat(storage.disk.openFiles()).isZero();
    }

    private void work() {
        Log log = storage.log();
        switch (random.nextInt(28)) {
            case 0 -> log.beginEpoch(++epoch);
            case 1 -> truncate(log);
            case 2 -> {
                // So often that a log with flush.messages gets its zeros.
                IntStream.rangeClosed(0, ZeroFill.FLUSHES_BEFORE_FILL + 1).forEach(flush -> log.flush());
                durableOffset = log.endOffset();
                pasts.clear();
            }
            case 3 -> storage.restart();
            case 4 -> storage.killAndStart();
            case 5, 6 -> storage.simulation.runFor(random.nextBoolean() ? 0 : 70_000);
            case 7 -> log.setHighWatermark(random.nextLong(log.endOffset() + 1));
            case 8, 9, 10, 11 -> log.appendAsFollower(Unpooled.copiedBuffer(nextBatch(), nextBatch(), nextBatch()));
            case 12 ->
                storage.manager
                        .moves()
                        .move(
                                TestStorage.ORDERS,
                                storage.paths.get(random.nextInt(2)).toString());
            case 13, 14, 15 -> storage.simulation.runSteps(random.nextInt(8));
            default -> log.appendAsLeader(nextBatch().copy(), epoch, CLIENT);
        }
    }

    private ByteBuf nextBatch() {
        long timestamp = TestBatches.TIMESTAMP + model.endOffset() + random.nextInt(30);
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        long producerId = random.nextInt(5);
        if (producerId < 3) {
            builder.producer(
                    producerId,
                    (short) 0,
                    model.lastOf(producerId)
                            .map(last -> last.lastSequence() + 1)
                            .orElse(0));
        }
        for (int records = random.nextInt(3); records >= 0; records--) {
            builder.add(timestamp, null, Unpooled.copyInt(random.nextInt()));
        }
        ByteBuf batch = TestStorage.placed(model.endOffset(), epoch, builder.build());
        model.batches.add(RecordBatch.first(batch));
        return batch;
    }

    private void truncate(Log log) {
        long offset = Math.max(0, model.endOffset() - random.nextInt(30));
        pasts.add(LogModel.contents(model.batches));
        model.batches.removeIf(batch -> batch.lastOffset() >= offset);
        durableOffset = Math.min(durableOffset, model.endOffset());
        epoch++;
        log.truncateTo(offset);
    }

    private void failWhileWorking() {
        storage.failAfter(random.nextInt(60));
        untilRefused(() -> IntStream.range(0, 8).forEach(step -> work()));
        stopHard();
        storage.failAfter(random.nextInt(60));
        untilRefused(storage::start);
        stopHard();
        storage.start();

        Log log = storage.log();
        List<RecordBatch> found = TestStorage.batches(TestStorage.bytes(log));
        List<String> contents = LogModel.contents(found);
        pasts.add(LogModel.contents(model.batches));
        assertThat(pasts)
                .as("what %s starts", contents)
                .anyMatch(past -> past.size() >= found.size()
                        && past.subList(0, found.size()).equals(contents));
        assertThat(log.startOffset()).isZero();
        assertThat(log.endOffset()).isGreaterThanOrEqualTo(durableOffset).isGreaterThanOrEqualTo(log.highWatermark());
        model.batches.clear();
        model.batches.addAll(found);
    }

    private void stopHard() {
        if (random.nextInt(3) == 0) {
            storage.kill();
        } else {
            storage.losePower();
        }
    }

    private static void untilRefused(Runnable action) {
        try {
            action.run();
        } catch (ApiException | StartupException | CompletionException refusal) {
            assertThat(Stages.cause(refusal))
                    .hasMessageMatching(".*(offline|Simulated failure|Every log directory failed).*");
        }
    }
}
