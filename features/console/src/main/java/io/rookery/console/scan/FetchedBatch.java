package io.rookery.console.scan;

import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.FetchResponse.AbortedTransaction;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** A batch of a read_committed fetch, and whether its transaction was aborted. */
public record FetchedBatch(RecordBatch batch, boolean aborted) {
    /** The whole batches of an answer that is on the heap. */
    static List<FetchedBatch> allIn(FetchResponse.Partition answer) {
        List<FetchedBatch> batches = new ArrayList<>();
        if (!(answer.records() instanceof Records.InBuffer records)) {
            return batches;
        }
        Queue<AbortedTransaction> aborts =
                new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
        aborts.addAll(requireNonNullElse(answer.abortedTransactions(), List.of()));
        Set<Long> aborting = new HashSet<>();
        // The answer is a read-only view, which hides its array from the codecs.
        ByteBuf bytes = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(records.buffer()));
        for (var batch = RecordBatch.first(bytes);
                batch.hasHeader() && batch.isPlausible() && batch.sizeInBytes() <= bytes.writerIndex() - batch.start();
                batch = new RecordBatch(bytes, batch.start() + batch.sizeInBytes())) {
            while (!aborts.isEmpty() && aborts.element().firstOffset() <= batch.lastOffset()) {
                aborting.add(aborts.remove().producerId());
            }
            if (Marker.in(batch).filter(marker -> !marker.commits()).isPresent()) {
                aborting.remove(batch.producerId());
            }
            batches.add(new FetchedBatch(batch, batch.isTransactional() && aborting.contains(batch.producerId())));
        }
        return batches;
    }
}
