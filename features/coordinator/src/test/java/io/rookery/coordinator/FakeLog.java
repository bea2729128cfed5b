package io.rookery.coordinator;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.DownConverter;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A partition in memory. A test can hold back its answers, or make it fail before or after an append. */
public final class FakeLog implements PartitionLog {
    private final List<ByteBuf> batches = new ArrayList<>();
    private final Queue<CompletableFuture<Void>> held = new ArrayDeque<>();
    private long endOffset;
    private boolean assignment;
    private @Nullable ErrorCode refusal;
    private int lastEpoch = -1;

    @Override
    public CompletionStage<?> append(ByteBuf batch, int leaderEpoch) {
        try {
            if (refusal != null) {
                return CompletableFuture.failedFuture(new ApiException(refusal, "refused"));
            }
            lastEpoch = leaderEpoch;
            add(batch);
        } finally {
            batch.release();
        }
        var replicated = new CompletableFuture<Void>();
        if (assignment) {
            held.add(replicated);
        } else {
            replicated.complete(null);
        }
        return replicated;
    }

    @Override
    public CompletionStage<?> appendMarker(Marker marker, boolean raisesEpoch, int leaderEpoch) {
        return append(marker.toBatch(0), leaderEpoch);
    }

    /** Adds a copy, as an earlier leader would have. */
    public void add(ByteBuf batch) {
        ByteBuf copy = Unpooled.copiedBuffer(batch);
        RecordBatch.first(copy).place(endOffset, 0);
        endOffset = RecordBatch.first(copy).lastOffset() + 1;
        batches.add(copy);
    }

    /** Adds a batch of one record as a message of format 0 or 1. */
    public void addAs(byte magic, ByteBuf batch) {
        add(batch);
        var downgrade = new DownConverter(magic, 0, Integer.MAX_VALUE);
        downgrade.add(batches.remove(batches.size() - 1));
        batches.add(downgrade.messages());
    }

    @Override
    public long startOffset() {
        return 0;
    }

    @Override
    public long endOffset() {
        return endOffset;
    }

    @Override
    public Records read(long offset, int maxBytes) {
        ByteBuf read = Unpooled.buffer();
        for (ByteBuf batch : batches) {
            if (RecordBatch.first(batch).lastOffset() >= offset && read.readableBytes() < maxBytes) {
                int room = read.isReadable() ? maxBytes - read.readableBytes() : Integer.MAX_VALUE;
                read.writeBytes(batch, 0, Math.min(room, batch.readableBytes()));
            }
        }
        return new Records.InBuffer(read);
    }

    public List<ByteBuf> batches() {
        return batches;
    }

    public int lastEpoch() {
        return lastEpoch;
    }

    /** Appends go into the log, but are not answered. */
    public void hold() {
        assignment = true;
    }

    /** Answers what was held, and holds no more. */
    public void replicate() {
        assignment = false;
        while (!held.isEmpty()) {
            held.remove().complete(null);
        }
    }

    /** Fails what was held, which stays in the log, and holds no more. */
    public void timeOut() {
        assignment = false;
        while (!held.isEmpty()) {
            held.remove().completeExceptionally(new ApiException(ErrorCode.REQUEST_TIMED_OUT, "timed out"));
        }
    }

    /** Null accepts appends again. */
    public void refuseWith(@Nullable ErrorCode error) {
        refusal = error;
    }
}
