package io.rookery.broker.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.replication.read.TimeSearch;
import io.rookery.replication.replica.Replica;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** The rules of ListOffsets, for one caller. */
record OffsetSearch(int version, int replicaId, boolean readCommitted, Executor readers) {
    private static final int CONSUMER = -1;
    private static final int DEBUGGING_REPLICA = -2;
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long LARGEST_TIMESTAMP = -3;
    private static final long EARLIEST_LOCAL = -4;
    private static final long LATEST_TIERED = -5;
    private static final long EARLIEST_PENDING_UPLOAD = -6;
    private static final Map<Long, Integer> FIRST_VERSIONS = Map.of(
            LATEST,
            0,
            EARLIEST,
            0,
            LARGEST_TIMESTAMP,
            7,
            EARLIEST_LOCAL,
            8,
            LATEST_TIERED,
            9,
            EARLIEST_PENDING_UPLOAD,
            11);
    private static final int FIRST_VERSION_WITH_OFFSET_ERROR = 5;

    boolean isQuick(ListOffsetsRequest.Partition asked) {
        return version > 0
                && (asked.timestamp() == LATEST
                        || asked.timestamp() == EARLIEST
                        || asked.timestamp() == EARLIEST_LOCAL);
    }

    CompletionStage<ListOffsetsResponse.Partition.Builder> find(Replica replica, ListOffsetsRequest.Partition asked) {
        long time = asked.timestamp();
        if (time < 0 && version < FIRST_VERSIONS.getOrDefault(time, Integer.MAX_VALUE)) {
            throw new ApiException(ErrorCode.UNSUPPORTED_VERSION, "This version has no search " + time + ".");
        }
        LeaderAndEpoch term = replicaId == DEBUGGING_REPLICA
                ? replica.requireEpoch(asked.currentLeaderEpoch())
                : replica.requireLeader(asked.currentLeaderEpoch());
        if (replicaId != DEBUGGING_REPLICA) {
            replica.requireNotWithheld();
        }
        // Asked first: the high watermark that is read next can then only be the current one or later.
        boolean endIsKnown = replicaId != CONSUMER || replica.isHighWatermarkCurrent();
        Log log = replica.log();
        long end = visibleEnd(log);
        var answer = ListOffsetsResponse.Partition.builder();
        if (version == 0) {
            return completedFuture(answer.oldStyleOffsets(log.segmentOffsetsBefore(time, asked.maxNumOffsets()).stream()
                    .map(offset -> Math.min(offset, end))
                    .distinct()
                    .toList()));
        }
        if (time == EARLIEST || time == EARLIEST_LOCAL) {
            long start = time == EARLIEST ? log.startOffset() : log.localStartOffset();
            return completedFuture(answer.offset(start).leaderEpoch(log.epochAt(start)));
        }
        if (time == LATEST_TIERED || time == EARLIEST_PENDING_UPLOAD) {
            return replica.remote()
                    .uploadedEnd()
                    .thenApply(uploaded ->
                            uploaded.map(found -> tiered(log, time, found)).orElse(answer));
        }
        return search(replica, time)
                .thenApply(found ->
                        answer(log, term, time, found.filter(record -> record.offset() < end), end, endIsKnown));
    }

    private static ListOffsetsResponse.Partition.Builder tiered(Log log, long time, EpochEnd uploaded) {
        var answer = ListOffsetsResponse.Partition.builder();
        if (time == LATEST_TIERED) {
            return uploaded.endOffset() > 0
                    ? answer.offset(uploaded.endOffset() - 1).leaderEpoch(uploaded.epoch())
                    : answer;
        }
        long pending = Math.max(uploaded.endOffset(), log.startOffset());
        return answer.offset(pending).leaderEpoch(log.epochAt(pending));
    }

    private ListOffsetsResponse.Partition.Builder answer(
            Log log, LeaderAndEpoch term, long time, Optional<TimestampedOffset> found, long end, boolean endIsKnown) {
        var answer = ListOffsetsResponse.Partition.builder();
        if (found.isPresent()) {
            return answer.offset(found.get().offset())
                    .timestamp(found.get().timestamp())
                    .leaderEpoch(found.get().leaderEpoch());
        }
        if (!endIsKnown) {
            throw new ApiException(
                    version >= FIRST_VERSION_WITH_OFFSET_ERROR
                            ? ErrorCode.OFFSET_NOT_AVAILABLE
                            : ErrorCode.LEADER_NOT_AVAILABLE,
                    "The new leader does not yet know how much is committed.");
        }
        // The controller compares the logs of a leaderless partition by the epochs of their last records.
        int epoch = term.leader() == LeaderAndEpoch.NO_LEADER ? log.epochAt(end - 1) : term.epoch();
        return time == LATEST ? answer.offset(end).leaderEpoch(epoch) : answer;
    }

    private long visibleEnd(Log log) {
        if (replicaId != CONSUMER) {
            return log.endOffset();
        }
        return readCommitted ? log.lastStableOffset() : log.highWatermark();
    }

    private CompletionStage<Optional<TimestampedOffset>> search(Replica replica, long time) {
        if (time == LARGEST_TIMESTAMP) {
            return new TimeSearch(replica, readers).largestTimestamp();
        }
        return time < 0 ? completedFuture(Optional.empty()) : new TimeSearch(replica, readers).firstAtOrAfter(time);
    }
}
