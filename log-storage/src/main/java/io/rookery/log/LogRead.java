package io.rookery.log;

import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.Records;
import java.util.List;

/**
 * Batches that the caller must release, and whether more of them lie below the limit.
 *
 * @param aborts for a read of committed records, at least the aborted transactions among the batches
 * @param nextOffset the offset after the last batch; -1 if there is none, or it is not known
 */
public record LogRead(Records records, boolean more, List<AbortedTransaction> aborts, long nextOffset) {
    public static final LogRead EMPTY = new LogRead(Records.EMPTY, false);

    public LogRead(Records records, boolean more) {
        this(records, more, List.of(), -1);
    }
}
