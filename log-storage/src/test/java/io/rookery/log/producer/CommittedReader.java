package io.rookery.log.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Reads a log as a read_committed consumer does: it knows of an abort only from the answer in hand. */
final class CommittedReader {
    private CommittedReader() {}

    /** The records as {@code key=value}, or just {@code key} for a tombstone. */
    static List<String> read(Log log, long from, int bytesPerRead) {
        List<String> found = new ArrayList<>();
        long offset = from;
        while (true) {
            LogRead read = log.readCommitted(offset, bytesPerRead, true);
            ByteBuf bytes = Unpooled.buffer();
            read.records().copyTo(bytes);
            read.records().release();
            List<RecordBatch> batches = TestStorage.batches(bytes);
            if (batches.isEmpty()) {
                return found;
            }
            addCommitted(batches, read.aborts(), found);
            offset = batches.get(batches.size() - 1).lastOffset() + 1;
        }
    }

    static List<String> entries(RecordBatch batch) {
        List<String> entries = new ArrayList<>();
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                ByteBuf value = records.value();
                entries.add(records.key().toString(UTF_8) + (value == null ? "" : "=" + value.toString(UTF_8)));
            }
        }
        return entries;
    }

    private static void addCommitted(List<RecordBatch> batches, List<AbortedTransaction> aborts, List<String> found) {
        Queue<AbortedTransaction> ahead =
                new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
        ahead.addAll(aborts);
        Set<Long> aborting = new HashSet<>();
        for (RecordBatch batch : batches) {
            while (!ahead.isEmpty() && ahead.element().firstOffset() <= batch.lastOffset()) {
                aborting.add(ahead.remove().producerId());
            }
            if (batch.isControl()) {
                Marker.in(batch)
                        .filter(marker -> !marker.commits())
                        .map(Marker::producerId)
                        .ifPresent(aborting::remove);
            } else if (!batch.isTransactional() || !aborting.contains(batch.producerId())) {
                found.addAll(entries(batch));
            }
        }
    }
}
