package io.rookery.routing;

import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCheck;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.settings.TopicSettings;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * When a topic's records were taken, are due and expire. All three follow from a record's stored bytes and the topic's
 * settings alone, so every replica gives the same answer. Times are wall milliseconds.
 *
 * @param defaultTtlMillis negative for none
 * @param hasRouteDelay whether some route delays every record
 */
public record RecordTimes(boolean expires, long defaultTtlMillis, boolean hasRoutes, boolean hasRouteDelay)
        implements RecordCheck, RecordExpiry {
    /** Earlier than any clock. */
    public static final long AT_ONCE = 0;

    /** A year, even a leap year. */
    public static final long MAX_DELAY_MILLIS = 366 * 86_400_000L;

    public static RecordTimes of(TopicSettings topic) {
        Set<String> keys = topic.overrides().keySet();
        return new RecordTimes(
                topic.get(RoutingSettings.TTL_ENABLED),
                topic.get(RoutingSettings.TTL_MS),
                RouteKeys.anyIn(keys),
                RouteKeys.anyDelayIn(keys));
    }

    /**
     * When the leader took the batch, by its clock. For one that was stored without that time, because no setting or
     * header needed it then, the batch's latest timestamp stands in. Negative if it has none either.
     */
    public static long takeMillis(RecordBatch batch) {
        return batch.takeTime().orElse(batch.maxTimestamp());
    }

    /**
     * From when a route may deliver the record. Its own headers win over the route's delay, and of the two the later
     * time counts. It is {@link #AT_ONCE} without any delay, and for a delay without a take time to count from.
     */
    public static long dueMillis(RecordCursor record, long routeDelayMillis) {
        OptionalLong at = TimeHeader.DELIVER_AT.millisIn(record);
        long delay = TimeHeader.DELAY.millisIn(record).orElse(at.isPresent() ? 0 : routeDelayMillis);
        long taken = takeMillis(record.batch());
        return Math.max(at.orElse(AT_ONCE), delay <= 0 || taken < 0 ? AT_ONCE : plus(taken, delay));
    }

    /** The record's header wins over the topic's default. One without a take time never expires. */
    @Override
    public long expiryMillis(RecordCursor record) {
        return expires ? expiryMillis(takeMillis(record.batch()), ownTtlMillis(record)) : NEVER;
    }

    /** The same, from the two values that it needs of a record. */
    public long expiryMillis(long takeMillis, long ownTtlMillis) {
        long ttl = ownTtlMillis < 0 ? defaultTtlMillis : ownTtlMillis;
        return !expires || ttl < 0 || takeMillis < 0 ? NEVER : plus(takeMillis, ttl);
    }

    /** What the record's header says; negative if it has none. */
    public static long ownTtlMillis(RecordCursor record) {
        return TimeHeader.TTL.millisIn(record).orElse(-1);
    }

    /**
     * How many of a read's records below an offset are expired at a time. It counts records and not offsets, and no
     * markers or aborted records, so the counts of adjoining ranges add up exactly. It decompresses the batches.
     *
     * @param read made {@linkplain ReadOptions#withExpired with the expired records}
     */
    public long countExpired(ReplicaRead read, long endOffset, long atMillis) {
        if (read.expiredRecords() > 0) {
            throw new IllegalArgumentException("The read has already lost its expired records");
        }
        var count = new AtomicLong();
        read.forEachRecord(record -> {
            if (record.offset() < endOffset && expiryMillis(record) <= atMillis) {
                count.incrementAndGet();
            }
        });
        return count.get();
    }

    @Override
    public Optional<String> fault(RecordCursor record, long nowMillis) {
        Optional<String> ofTtl = expires ? TimeHeader.TTL.faultIn(record) : Optional.empty();
        return !hasRoutes
                ? ofTtl
                : ofTtl.or(() -> delayFault(TimeHeader.DELAY, record, MAX_DELAY_MILLIS))
                        .or(() -> delayFault(TimeHeader.DELIVER_AT, record, nowMillis + MAX_DELAY_MILLIS));
    }

    @Override
    public boolean needsTakeTime(RecordCursor record) {
        return hasRouteDelay
                || (expires && (defaultTtlMillis >= 0 || TimeHeader.TTL.isIn(record)))
                || (hasRoutes && TimeHeader.DELAY.isIn(record));
    }

    private static Optional<String> delayFault(TimeHeader header, RecordCursor record, long most) {
        return header.millisIn(record).orElse(0) > most
                ? Optional.of("Its header %s asks for a delay of more than 366 days. Name an earlier time."
                        .formatted(header.headerName()))
                : header.faultIn(record);
    }

    private static long plus(long time, long millis) {
        return time + Math.min(millis, Long.MAX_VALUE - time);
    }
}
