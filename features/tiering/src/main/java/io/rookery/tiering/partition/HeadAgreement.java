package io.rookery.tiering.partition;

import io.rookery.log.EpochStart;
import io.rookery.log.Log;
import io.rookery.log.LogPrefix;
import io.rookery.tiering.layout.RemoteRange;

/** Whether a head describes a log's own records. Two logs that have an offset in the same epoch agree up to there. */
final class HeadAgreement {
    private HeadAgreement() {}

    static boolean holds(RemoteRange range, Log log) {
        long end = range.endOffset();
        if (log.startOffset() >= end) {
            return true;
        }
        if (log.endOffset() < end) {
            return false;
        }
        int epoch = log.epochAt(end - 1);
        if (range.isEmpty()) {
            return epoch <= range.lastEpoch();
        }
        // A log whose file of epochs was lost knows only those of its local batches.
        return epoch == range.lastEpoch() || (epoch < 0 && log.localStartOffset() >= end);
    }

    /** The offset below which the log has the prefix's records; 0 if it has none of them. */
    static long sharedEnd(LogPrefix remote, Log log) {
        long end = remote.endOffset();
        for (int index = remote.epochs().size() - 1; index >= 0; index--) {
            EpochStart start = remote.epochs().get(index);
            long shared = Math.min(end, log.endOfEpoch(start.epoch()).endOffset());
            if (shared > start.offset() && log.epochAt(shared - 1) == start.epoch()) {
                return shared;
            }
            end = start.offset();
        }
        return 0;
    }
}
