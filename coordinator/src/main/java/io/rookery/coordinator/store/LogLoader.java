package io.rookery.coordinator.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.PartitionLog;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.RecordBatch;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Reads a whole partition, a chunk per task, so that other work gets its turn on the workers. */
public final class LogLoader {
    private final PartitionLog log;
    private final int chunkBytes;
    private final Executor workers;
    private final Replay replay = new Replay();
    private final CompletableFuture<Map<String, LoadedGroup>> loaded = new CompletableFuture<>();
    private long nextOffset;

    private LogLoader(PartitionLog log, int chunkBytes, Executor workers) {
        this.log = log;
        this.chunkBytes = chunkBytes;
        this.workers = workers;
    }

    /** The groups by id. Cancelling the future ends the reading. */
    public static CompletableFuture<Map<String, LoadedGroup>> load(PartitionLog log, int chunkBytes, Executor workers) {
        var loader = new LogLoader(log, chunkBytes, workers);
        workers.execute(loader::step);
        return loader.loaded;
    }

    private void step() {
        if (loaded.isCancelled()) {
            return;
        }
        try {
            nextOffset = Math.max(nextOffset, log.startOffset());
            // To the end, not the high watermark: a new leader's lags behind commits that were acknowledged.
            if (nextOffset < log.endOffset() && replayChunk()) {
                workers.execute(this::step);
            } else {
                loaded.complete(replay.groups());
            }
        } catch (RuntimeException failure) {
            loaded.completeExceptionally(
                    new IllegalStateException("at offset " + nextOffset + ", " + failure.getMessage(), failure));
        }
    }

    /** False if the log has no more batches. */
    private boolean replayChunk() {
        ByteBuf chunk = readChunk();
        if (!chunk.isReadable()) {
            return false;
        }
        long firstOffset = nextOffset;
        while (chunk.readableBytes() >= RecordBatch.HEADER_BYTES) {
            RecordBatch batch = RecordBatch.first(chunk);
            if (batch.sizeInBytes() > chunk.readableBytes()) {
                break;
            }
            replay.add(batch);
            nextOffset = batch.lastOffset() + 1;
            chunk.skipBytes(batch.sizeInBytes());
        }
        if (nextOffset <= firstOffset) {
            throw new MalformedMessageException("no whole batch can be read");
        }
        return true;
    }

    private ByteBuf readChunk() {
        Records records = log.read(nextOffset, chunkBytes);
        try {
            ByteBuf chunk = Unpooled.buffer(records.sizeInBytes());
            records.copyTo(chunk);
            return chunk;
        } finally {
            records.release();
        }
    }
}
