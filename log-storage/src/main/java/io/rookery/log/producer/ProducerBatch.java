package io.rookery.log.producer;

import io.rookery.protocol.records.RecordBatch;

/** What is remembered of a batch, to answer its retry. */
public record ProducerBatch(int lastSequence, long lastOffset, int offsetDelta, long timestamp) {
    /** Stands in a snapshot for a producer of which only markers are known. */
    static final ProducerBatch NONE = new ProducerBatch(-1, -1, 0, RecordBatch.NO_TIMESTAMP);

    public long baseOffset() {
        return lastOffset - offsetDelta;
    }
}
