package io.rookery.queues.leader;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.queues.state.RecordRange;
import java.util.ArrayList;
import java.util.List;

/** What one fetch gets from one partition. Its buffers are on the heap, so it may be abandoned. */
public final class AcquiredBatches {
    private final List<ByteBuf> batches = new ArrayList<>();
    private final List<ShareFetchResponse.Acquired> ranges = new ArrayList<>();

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    /** Call it once. The batches are not copied. */
    public Records records() {
        return new Records.InBuffer(
                batches.size() == 1 ? batches.get(0) : Unpooled.wrappedBuffer(batches.toArray(ByteBuf[]::new)));
    }

    public List<ShareFetchResponse.Acquired> ranges() {
        return ranges;
    }

    void add(ByteBuf batch, List<RecordRange> acquired) {
        batches.add(batch);
        for (RecordRange range : acquired) {
            int last = ranges.size() - 1;
            long first = range.first();
            if (last >= 0
                    && ranges.get(last).lastOffset() + 1 == first
                    && ranges.get(last).deliveryCount() == range.deliveries()) {
                first = ranges.remove(last).firstOffset();
            }
            ranges.add(new ShareFetchResponse.Acquired(first, range.last(), (short) range.deliveries()));
        }
    }
}
