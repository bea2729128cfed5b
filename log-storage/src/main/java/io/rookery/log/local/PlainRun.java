package io.rookery.log.local;

import io.rookery.protocol.records.RecordBatch;

/** The latest unbroken run of appended offsets that each have a record outside any transaction. */
final class PlainRun {
    private long from = -1;
    private long to = -1;

    void add(RecordBatch batch) {
        long end = batch.lastOffset() + 1;
        if (batch.isOld() || batch.isTransactional() || batch.isControl() || !batch.isComplete()) {
            from = end;
        } else if (batch.baseOffset() != to) {
            from = batch.baseOffset();
        }
        to = end;
    }

    /** After a load or a truncation the run does not reach the log's end, and nothing is known. */
    long startIfEndingAt(long endOffset) {
        return to == endOffset ? from : endOffset;
    }
}
