package io.rookery.replication.fetch;

import io.netty.buffer.ByteBuf;
import io.rookery.log.LogRead;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Clock;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Reads for the consumers of a topic whose records expire. It decompresses them, so no event loop may call it. */
final class UnexpiredReader {
    /**
     * What is left of a read.
     *
     * @param expiredRecords those that the consumer is moved past
     * @param examinedBytes of stored batches
     */
    record Outcome(LogRead read, long expiredRecords, int examinedBytes) {}

    /** What one look at a session examines, or up to twice that. It bounds the time, and the heap of an answer. */
    static final int MAX_EXAMINED_BYTES = 4 << 20;

    private static final int MAX_READ_BYTES = 1 << 20;

    private final Clock clock;
    private final Map<Replica, ExpiredRuns> runs = new WeakHashMap<>();

    UnexpiredReader(Clock clock) {
        this.clock = clock;
    }

    Outcome read(
            FetchParams params,
            Replica replica,
            BatchSource source,
            RecordExpiry expiry,
            long offset,
            int maxBytes,
            boolean atLeastOneBatch) {
        boolean isOld = params.version() < FetchParams.FIRST_VERSION_WITH_BATCHES;
        // An offset that retention has deleted must be refused, whatever was known of it.
        ExpiredRuns known = isOld && offset >= replica.log().startOffset() ? runsOf(replica, expiry) : null;
        long expiredRecords = 0;
        int examinedBytes = 0;
        long from = offset;
        while (true) {
            from = known == null ? from : known.skip(from);
            LogRead found = source.read(from, Math.min(maxBytes, MAX_READ_BYTES), atLeastOneBatch);
            if (found.records().sizeInBytes() == 0) {
                return new Outcome(found, 0, examinedBytes);
            }
            examinedBytes += found.records().sizeInBytes();
            boolean handedOn = false;
            try {
                ReplicaRead stored = ReplicaRead.copyOf(found, from, params.readCommitted());
                ReplicaRead filtered = stored.withoutExpired(expiry, clock.wallMillis());
                // An old consumer passes a run by its next record alone, long after the run was examined.
                expiredRecords += isOld ? 0 : filtered.expiredRecords();
                boolean hasLiveRecord = filtered.batches().stream().anyMatch(ReadBatch::isVisible);
                if (filtered.expiredRecords() == 0 && (hasLiveRecord || !isOld)) {
                    handedOn = true;
                    return new Outcome(found, expiredRecords, examinedBytes);
                }
                if (hasLiveRecord || FilteredBatches.canSkipTo(stored.nextOffset(), params.version())) {
                    ByteBuf batches = FilteredBatches.encode(stored, filtered, offset, params.version());
                    return new Outcome(
                            new LogRead(new Records.InBuffer(batches), found.more(), List.of(), stored.nextOffset()),
                            expiredRecords,
                            examinedBytes);
                }
                if (known != null) {
                    known.add(from, stored.nextOffset());
                }
                from = stored.nextOffset();
            } finally {
                if (!handedOn) {
                    found.records().release();
                }
            }
            if (!found.more() || (known != null && examinedBytes >= MAX_EXAMINED_BYTES)) {
                return new Outcome(new LogRead(Records.EMPTY, found.more()), 0, examinedBytes);
            }
        }
    }

    private synchronized ExpiredRuns runsOf(Replica replica, RecordExpiry expiry) {
        LeaderAndEpoch term = replica.term();
        return runs.compute(
                replica,
                (same, known) -> known != null && known.holdFor(term, expiry) ? known : new ExpiredRuns(term, expiry));
    }
}
