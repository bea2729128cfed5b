package io.rookery.log.segment;

import io.rookery.protocol.records.RecordBatch;

/**
 * An aborted transaction, whose producer's records from the first offset up to the marker do not count.
 *
 * @param stableOffset every transaction that starts below it had ended once the marker was written
 */
public record AbortedTransaction(long producerId, long firstOffset, long markerOffset, long stableOffset) {
    /** Whether the batch is the marker that this names. */
    public boolean endsWith(RecordBatch header) {
        return header.baseOffset() == markerOffset
                && header.isControl()
                && header.producerId() == producerId
                && firstOffset < markerOffset;
    }
}
