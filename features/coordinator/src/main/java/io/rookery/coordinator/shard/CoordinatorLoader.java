package io.rookery.coordinator.shard;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Reads a whole partition, a chunk per task, so that other work gets its turn on the workers. */
public final class CoordinatorLoader<L> {
    private final PartitionLog log;
    private final int chunkBytes;
    private final Executor workers;
    private final Replayer<L> replayer;
    private final CompletableFuture<L> loaded = new CompletableFuture<>();
    private long nextOffset;

    private CoordinatorLoader(PartitionLog log, int chunkBytes, Executor workers, Replayer<L> replayer) {
        this.replayer = replayer;
        this.log = log;
        this.chunkBytes = chunkBytes;
        this.workers = workers;
    }

    /**  Cancelling the future ends the reading. */
    public static <L> CompletableFuture<L> load(
            PartitionLog log, int chunkBytes, Executor workers, Replayer<L> replayer) {
        var loader = new CoordinatorLoader<>(log, chunkBytes, workers, replayer);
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
                loaded.complete(replayer.result());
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
        while (RecordBatch.first(chunk).hasHeader()) {
            RecordBatch batch = RecordBatch.first(chunk);
            if (batch.sizeInBytes() > chunk.readableBytes()) {
                break;
            }
            replay(batch);
            nextOffset = batch.lastOffset() + 1;
            chunk.skipBytes(batch.sizeInBytes());
        }
        if (nextOffset <= firstOffset) {
            throw new MalformedMessageException("no whole batch can be read");
        }
        return true;
    }

    private void replay(RecordBatch batch) {
        if (!batch.isPlausible()) {
            throw new MalformedMessageException("a batch has record format " + batch.magic() + " and "
                    + batch.sizeInBytes() + " bytes, which cannot be");
        }
        if (!batch.hasValidChecksum()) {
            throw new MalformedMessageException("a batch fails its checksum");
        }
        if (batch.isControl()) {
            Marker.in(batch).ifPresent(replayer::add);
            return;
        }
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf key = records.key();
                if (key == null) {
                    throw new MalformedMessageException("a record has no key");
                }
                replayer.add(batch, key, records.value());
            }
        }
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
