package io.rookery.replication.read;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.BatchFilter;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import java.util.Optional;

/** Takes the records that are expired at one moment out of the batches of one read, and counts them. */
final class ExpiryFilter {
    private final RecordExpiry expiry;
    private final long fromOffset;
    private final long nowMillis;
    private long expiredRecords;

    ExpiryFilter(RecordExpiry expiry, long fromOffset, long nowMillis) {
        this.expiry = expiry;
        this.fromOffset = fromOffset;
        this.nowMillis = nowMillis;
    }

    long expiredRecords() {
        return expiredRecords;
    }

    /** The batch itself if none of its wanted records has expired, and empty if it has no other wanted one. */
    Optional<RecordBatch> unexpired(RecordBatch batch) {
        // Damage is no evidence of expiry, and a new checksum would vouch for it.
        if (!batch.hasValidChecksum()) {
            return Optional.of(batch);
        }
        try {
            return filter(batch);
        } catch (ApiException unreadable) {
            // It was stored before records were checked, and one is too large to look into. A refusal would stop
            // readers.
            return Optional.of(batch);
        }
    }

    private Optional<RecordBatch> filter(RecordBatch batch) {
        int expired = 0;
        long lastKeptOffset = -1;
        RecordBatch current;
        try (var records = RecordCursor.open(batch)) {
            current = records.batch();
            while (records.next()) {
                if (isKept(records)) {
                    lastKeptOffset = records.offset();
                } else if (records.offset() >= fromOffset) {
                    expired++;
                }
            }
        }
        expiredRecords += expired;
        if (lastKeptOffset < 0) {
            return Optional.empty();
        }
        return Optional.of(
                expired == 0 ? batch : RecordBatch.first(BatchFilter.excerpt(current, this::isKept, lastKeptOffset)));
    }

    private boolean isKept(RecordCursor record) {
        return record.offset() >= fromOffset && nowMillis < expiry.expiryMillis(record);
    }
}
