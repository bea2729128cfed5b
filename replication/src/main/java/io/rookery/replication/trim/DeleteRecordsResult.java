package io.rookery.replication.trim;

import io.rookery.protocol.ErrorCode;

/**
 * How a deletion of records ended.
 *
 * @param lowWatermark the lowest start offset of the live replicas, or -1 if it is not known
 */
public record DeleteRecordsResult(ErrorCode error, long lowWatermark) {
    public static DeleteRecordsResult refused(ErrorCode error) {
        return new DeleteRecordsResult(error, -1);
    }
}
