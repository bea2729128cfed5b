package io.rookery.log;

import io.rookery.protocol.Records;

/** Batches that the caller must release, and whether more of them lie below the limit. */
public record LogRead(Records records, boolean more) {
    public static final LogRead EMPTY = new LogRead(Records.EMPTY, false);
}
