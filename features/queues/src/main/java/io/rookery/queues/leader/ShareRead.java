package io.rookery.queues.leader;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.BatchSlicer;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.queues.state.RecordRange;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.selector.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One read of the log, from which many fetches are served. */
final class ShareRead {
    private static final int MAX_SLICER_BYTES = 4 << 20;
    // A filter may take long over each record.
    private static final int MAX_INLINE_FILTER_BYTES = 8 << 10;

    /**
     * What the records are prepared for.
     *
     * @param slicesAhead whether to make the slicers that would cost too much on an event loop
     */
    record Purpose(Optional<Selector> filter, Optional<RecordExpiry> expiry, boolean slicesAhead) {
        boolean isCheapFor(ReplicaRead read) {
            long walkedBytes = 0;
            for (ReadBatch each : read.batches()) {
                if (each.isVisible() && !ShareBatch.needsNoWalk(each.batch(), filter, expiry)) {
                    walkedBytes += each.batch().sizeInBytes();
                }
            }
            return (walkedBytes == 0 && !slicesAhead)
                    || (read.isCheapToWalk() && (filter.isEmpty() || walkedBytes <= MAX_INLINE_FILTER_BYTES));
        }
    }

    private final long fromOffset;
    private final long nextOffset;
    private final boolean more;
    private final List<ShareBatch> batches = new ArrayList<>();
    private final Map<Long, BatchSlicer> slicersMadeAhead = new HashMap<>();
    private final long earliestExpiry;
    private final long heapBytes;
    private Optional<BatchSlicer> latestSlicer = Optional.empty();
    private long latestSlicedOffset = -1;
    private boolean lackedSlicer;

    ShareRead(ReplicaRead read, Purpose purpose) {
        fromOffset = read.fromOffset();
        nextOffset = read.nextOffset();
        more = read.more();
        long expiry = RecordExpiry.NEVER;
        long storedBytes = 0;
        int slicerBytes = 0;
        for (ReadBatch each : read.batches()) {
            storedBytes += each.batch().sizeInBytes();
            if (each.isVisible() && each.batch().count() > 0) {
                ShareBatch batch = ShareBatch.of(each.batch(), purpose.filter(), purpose.expiry());
                batches.add(batch);
                expiry = Math.min(expiry, batch.earliestExpiry());
                if (purpose.slicesAhead() && slicerBytes < MAX_SLICER_BYTES && !isCheapToSlice(batch)) {
                    Optional<BatchSlicer> slicer = slicerOf(batch);
                    slicer.ifPresent(made -> slicersMadeAhead.put(batch.firstOffset(), made));
                    slicerBytes += slicer.map(BatchSlicer::heapBytes).orElse(MAX_SLICER_BYTES);
                }
            }
        }
        earliestExpiry = expiry;
        heapBytes = storedBytes + slicerBytes;
    }

    boolean covers(long offset) {
        return offset >= fromOffset && offset < nextOffset;
    }

    long nextOffset() {
        return nextOffset;
    }

    boolean hasMore() {
        return more;
    }

    long earliestExpiry() {
        return earliestExpiry;
    }

    long heapBytes() {
        return heapBytes;
    }

    /** Whether a batch went out whole for want of a slicer that only a worker thread may make. */
    boolean hasLackedSlicer() {
        return lackedSlicer;
    }

    long bytesFrom(long offset) {
        return batches.stream()
                .filter(batch -> batch.lastOffset() >= offset)
                .mapToLong(batch -> batch.batch().sizeInBytes())
                .sum();
    }

    /** The first batch that reaches the offset. */
    @Nullable
    ShareBatch reaching(long offset) {
        int low = 0;
        int high = batches.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (batches.get(middle).lastOffset() < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < batches.size() ? batches.get(low) : null;
    }

    /** A batch that has these records: the stored one, or a slice of it if that is smaller. The caller releases it. */
    ByteBuf bytesFor(ShareBatch batch, List<RecordRange> acquired) {
        long records = 0;
        long[] bounds = new long[2 * acquired.size()];
        for (int index = 0; index < acquired.size(); index++) {
            records += acquired.get(index).size();
            bounds[2 * index] = acquired.get(index).first();
            bounds[2 * index + 1] = acquired.get(index).last();
        }
        RecordBatch whole = batch.batch();
        Optional<ByteBuf> slice =
                records < whole.count() ? slicerFor(batch).map(slicer -> slicer.slice(bounds)) : Optional.empty();
        return slice.filter(bytes -> bytes.readableBytes() < whole.sizeInBytes())
                .orElseGet(() -> whole.bytes().retain());
    }

    private Optional<BatchSlicer> slicerFor(ShareBatch batch) {
        if (latestSlicedOffset != batch.firstOffset()) {
            latestSlicedOffset = batch.firstOffset();
            latestSlicer = isCheapToSlice(batch)
                    ? slicerOf(batch)
                    : Optional.ofNullable(slicersMadeAhead.get(batch.firstOffset()));
            lackedSlicer |= latestSlicer.isEmpty();
        }
        return latestSlicer;
    }

    private static boolean isCheapToSlice(ShareBatch batch) {
        return RecordBatch.areCheapToRead(List.of(batch.batch()));
    }

    private static Optional<BatchSlicer> slicerOf(ShareBatch batch) {
        try {
            // A slice has a checksum of its own, which must not vouch for damaged bytes.
            return batch.batch().hasValidChecksum()
                    ? BatchSlicer.of(batch.batch(), MAX_SLICER_BYTES)
                    : Optional.empty();
        } catch (ApiException unreadable) {
            return Optional.empty();
        }
    }
}
