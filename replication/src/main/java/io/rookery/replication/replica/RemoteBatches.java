package io.rookery.replication.replica;

import io.netty.buffer.ByteBuf;
import io.rookery.log.LogRead;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.RecordBatch;
import java.util.List;

/**
 * Whole batches from below a log's first local segment, in their read's {@link RemoteLog.Memory}. Nobody changes them.
 *
 * @param batches empty if compaction has left no record up to the next offset
 * @param aborts at least the aborted transactions among them
 */
public record RemoteBatches(ByteBuf batches, List<AbortedTransaction> aborts, long nextOffset) {
    /** As a log would give them. More may always follow. */
    public LogRead asRead(int maxBytes, boolean atLeastOneBatch, boolean withAborts) {
        int bytes = 0;
        long next = -1;
        for (RecordBatch batch : RecordBatch.allIn(batches)) {
            if (bytes + batch.sizeInBytes() > maxBytes && (bytes > 0 || !atLeastOneBatch)) {
                break;
            }
            bytes += batch.sizeInBytes();
            next = batch.lastOffset() + 1;
        }
        return bytes == 0
                ? new LogRead(Records.EMPTY, true)
                : new LogRead(
                        new Records.InBuffer(batches.retainedSlice(0, bytes)),
                        true,
                        withAborts ? aborts : List.of(),
                        next);
    }

    public boolean hasOnlyMarkers() {
        return RecordBatch.allIn(batches).stream().allMatch(RecordBatch::isControl);
    }
}
