package io.rookery.routing.delivery;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.RecordTimes;
import io.rookery.settings.TopicSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * A replica's committed records, as a route reads them.
 *
 * @param leaderEpoch {@link LeaderAndEpoch#NO_EPOCH} on a follower
 */
record SourceLog(Replica replica, int leaderEpoch, ReplicaReader reader) {
    private static final int NEARBY_OFFSETS = 64;
    private static final int NEARBY_BYTES = 256 << 10;

    TopicPartition id() {
        return replica.id();
    }

    long startOffset() {
        return replica.log().startOffset();
    }

    long committedOffset() {
        return replica.log().lastStableOffset();
    }

    RecordTimes times() {
        return RecordTimes.of(replica.policy().settings(TopicSettings.class));
    }

    int epochBefore(long offset) {
        return replica.log().epochAt(offset - 1);
    }

    /** How much this log has of one that reached the offset with a record of that epoch. */
    long intactBelow(long offset, int epoch) {
        Log log = replica.log();
        EpochEnd end = log.endOfEpoch(epoch);
        return Math.min(offset, end.equals(EpochEnd.UNKNOWN) ? log.endOffset() : end.endOffset());
    }

    /** With the expired records: what waits must not depend on when the log is read. */
    CompletionStage<ReplicaRead> read(long offset, int maxBytes) {
        return reader.read(
                        replica,
                        leaderEpoch,
                        offset,
                        ReadOptions.committed(maxBytes).withExpired())
                .thenApply(this::requireIntact);
    }

    // The log does not check its recent batches, and a copy's new checksum would vouch for the damage.
    private ReplicaRead requireIntact(ReplicaRead read) {
        long next = read.fromOffset();
        for (ReadBatch each : read.batches()) {
            // The checksum leaves out the base offset, and a wrong one would move the cursor past unread records.
            long end = each.batch().lastOffset() + 1;
            if (!each.batch().hasValidChecksum()
                    || end <= next
                    || end > replica.log().endOffset()) {
                throw new ApiException(
                        ErrorCode.CORRUPT_MESSAGE,
                        "The batch at offset %d of %s is damaged. The route goes on once it is repaired, or another replica leads."
                                .formatted(next, id()));
            }
            next = end;
        }
        return read;
    }

    /** Shows the records of a read until one is not accepted, and returns the offset at which to go on. */
    static long walk(ReplicaRead read, Predicate<RecordCursor> accepts) {
        for (ReadBatch batch : read.batches()) {
            if (batch.isVisible()) {
                try (var records = RecordCursor.open(batch.batch())) {
                    while (records.next()) {
                        if (records.offset() >= read.fromOffset() && !accepts.test(records)) {
                            return records.offset();
                        }
                    }
                }
            }
        }
        return read.nextOffset();
    }

    /** By offset. A record that the log no longer has is left out. */
    CompletionStage<Map<Long, SourceRecord>> load(Collection<Long> offsets, Executor executor) {
        var loaded = new CompletableFuture<Map<Long, SourceRecord>>();
        loadRest(new TreeSet<>(offsets), new HashMap<>(), loaded, executor);
        return loaded;
    }

    private void loadRest(
            NavigableSet<Long> wanted,
            Map<Long, SourceRecord> found,
            CompletableFuture<Map<Long, SourceRecord>> loaded,
            Executor executor) {
        wanted.headSet(startOffset()).clear();
        if (wanted.isEmpty()) {
            loaded.complete(found);
            return;
        }
        long first = wanted.first();
        Long second = wanted.higher(first);
        read(first, second != null && second - first <= NEARBY_OFFSETS ? NEARBY_BYTES : 1)
                .thenAcceptAsync(
                        read -> {
                            collect(read, wanted, found);
                            loadRest(wanted, found, loaded, executor);
                        },
                        executor)
                .exceptionally(failure -> {
                    loaded.completeExceptionally(failure);
                    return null;
                });
    }

    private void collect(ReplicaRead read, NavigableSet<Long> wanted, Map<Long, SourceRecord> found) {
        if (read.nextOffset() == read.fromOffset()) {
            throw new ApiException(
                    ErrorCode.OFFSET_NOT_AVAILABLE,
                    "Offset " + read.fromOffset() + " is not yet known to be committed.");
        }
        ByteBuf scratch = Unpooled.buffer();
        walk(read, record -> {
            if (wanted.remove(record.offset())) {
                found.put(record.offset(), SourceRecord.of(record, scratch));
            }
            return !wanted.isEmpty() && wanted.first() < read.nextOffset();
        });
        wanted.headSet(read.nextOffset()).clear();
    }
}
