package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.queues.settings.ShareOffsetReset;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.EpochHistory;
import io.rookery.queues.state.StoredShareState;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.TimeSearch;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** The questions to a partition's log that are not part of a fetch. Any thread may ask, and any may complete the answer. */
record ShareLogQueries(LedPartition led) {
    private static final int SMALL_READ_BYTES = 16 << 10;

    /** The entries for a group that has none, by its share.auto.offset.reset. A start is for good, so that is read afresh. */
    CompletionStage<Map<Long, Bytes>> startingEntries() {
        return led.context()
                .groupSettings()
                .latest(led.host().groupId())
                .thenCompose(this::startOffset)
                .thenApply(offset -> {
                    EpochHistory epochs = EpochHistory.UNKNOWN.upTo(offset, led.log());
                    if (!led.replica().isLeader()) {
                        throw led.notLeader();
                    }
                    return StoredShareState.startingAt(offset, epochs);
                });
    }

    /** Of the first record from the offset on, or -1 if that cannot be told. */
    CompletionStage<Long> timestampAt(long offset) {
        return led.read(
                        Math.max(offset, led.log().startOffset()),
                        ReadOptions.uncommitted(SMALL_READ_BYTES).withExpired().forClient())
                .thenApplyAsync(
                        read -> {
                            List<Long> first = new ArrayList<>();
                            read.forEachRecord(record -> {
                                if (first.isEmpty()) {
                                    first.add(record.timestamp());
                                }
                            });
                            return first.isEmpty() ? RecordBatch.NO_TIMESTAMP : first.get(0);
                        },
                        led.context().scheduler().workers())
                .exceptionally(failure -> RecordBatch.NO_TIMESTAMP);
    }

    /** Those of the offsets that have a record which such a read shows. */
    CompletionStage<Set<Long>> presentAmong(NavigableSet<Long> offsets, SharePolicy policy) {
        return findFrom(0, offsets, policy.readOptions(SMALL_READ_BYTES), new TreeSet<>());
    }

    private CompletionStage<Set<Long>> findFrom(
            long from, NavigableSet<Long> offsets, ReadOptions options, Set<Long> found) {
        Long next = offsets.ceiling(Math.max(from, led.log().startOffset()));
        if (next == null) {
            return completedFuture(found);
        }
        return led.read(next, options)
                .thenComposeAsync(
                        read -> {
                            if (read.nextOffset() <= next) {
                                throw notYetKnown();
                            }
                            read.forEachRecord(record -> {
                                if (offsets.contains(record.offset())) {
                                    found.add(record.offset());
                                }
                            });
                            return findFrom(read.nextOffset(), offsets, options, found);
                        },
                        led.context().scheduler().workers());
    }

    private CompletionStage<Long> startOffset(ResolvedGroupSettings settings) {
        settings.doubtAbout(ShareSettings.AUTO_OFFSET_RESET)
                .or(() -> settings.doubtAbout(ShareSettings.ISOLATION_LEVEL))
                .ifPresent(doubt -> {
                    throw new ApiException(ErrorCode.INVALID_CONFIG, doubt);
                });
        ShareOffsetReset reset = settings.get(ShareSettings.AUTO_OFFSET_RESET);
        Log log = led.log();
        if (reset.strategy() == ShareOffsetReset.Strategy.EARLIEST) {
            return completedFuture(log.startOffset());
        }
        if (!led.replica().isHighWatermarkCurrent()) {
            return CompletableFuture.failedFuture(notYetKnown());
        }
        // A group that reads committed records gets all of a transaction that is open now, and not only its end.
        long end = settings.get(ShareSettings.ISOLATION_LEVEL) == ShareSettings.Isolation.READ_COMMITTED
                ? log.lastStableOffset()
                : log.highWatermark();
        if (reset.strategy() == ShareOffsetReset.Strategy.LATEST) {
            return completedFuture(end);
        }
        long since = Math.max(0, led.wallMillis() - reset.ageMillis());
        Executor readers = led.context().scheduler().clientReaders();
        return completedFuture(new TimeSearch(led.replica(), readers))
                .thenComposeAsync(search -> search.firstAtOrAfter(since), readers)
                .thenApply(found ->
                        Math.min(end, found.map(TimestampedOffset::offset).orElse(end)));
    }

    private static ApiException notYetKnown() {
        return new ApiException(
                ErrorCode.OFFSET_NOT_AVAILABLE, "The new leader does not yet know how much is committed.");
    }
}
