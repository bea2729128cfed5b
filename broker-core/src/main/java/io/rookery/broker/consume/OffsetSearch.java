package io.rookery.broker.consume;

import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.replication.replica.Replica;
import java.util.Map;
import java.util.Optional;

/** The rules of ListOffsets, for one caller. */
record OffsetSearch(int version, int replicaId, boolean readCommitted) {
    private static final int CONSUMER = -1;
    private static final int DEBUGGING_REPLICA = -2;
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long LARGEST_TIMESTAMP = -3;
    private static final long EARLIEST_LOCAL = -4;
    private static final long LATEST_TIERED = -5;
    private static final Map<Long, Integer> FIRST_VERSIONS =
            Map.of(LATEST, 0, EARLIEST, 0, LARGEST_TIMESTAMP, 7, EARLIEST_LOCAL, 8, LATEST_TIERED, 9);
    private static final int FIRST_VERSION_WITH_OFFSET_ERROR = 5;

    boolean isQuick(ListOffsetsRequest.Partition asked) {
        return version > 0 && (asked.timestamp() == LATEST || asked.timestamp() == EARLIEST);
    }

    ListOffsetsResponse.Partition.Builder find(Replica replica, ListOffsetsRequest.Partition asked) {
        long time = asked.timestamp();
        if (time < 0 && version < FIRST_VERSIONS.getOrDefault(time, Integer.MAX_VALUE)) {
            throw new ApiException(ErrorCode.UNSUPPORTED_VERSION, "This version has no search " + time + ".");
        }
        LeaderAndEpoch term = replicaId == DEBUGGING_REPLICA
                ? replica.requireEpoch(asked.currentLeaderEpoch())
                : replica.requireLeader(asked.currentLeaderEpoch());
        // Asked first: the high watermark that is read next can then only be the current one or later.
        boolean endIsKnown = replicaId != CONSUMER || replica.isHighWatermarkCurrent();
        Log log = replica.log();
        long end = visibleEnd(log);
        var answer = ListOffsetsResponse.Partition.builder();
        if (version == 0) {
            return answer.oldStyleOffsets(log.segmentOffsetsBefore(time, asked.maxNumOffsets()).stream()
                    .map(offset -> Math.min(offset, end))
                    .distinct()
                    .toList());
        }
        if (time == EARLIEST || time == EARLIEST_LOCAL) {
            long start = log.startOffset();
            return answer.offset(start).leaderEpoch(log.epochAt(start));
        }
        Optional<TimestampedOffset> found = search(log, time).filter(record -> record.offset() < end);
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

    private static Optional<TimestampedOffset> search(Log log, long time) {
        if (time == LARGEST_TIMESTAMP) {
            return log.largestTimestamp();
        }
        return time < 0 ? Optional.empty() : log.firstAtOrAfter(time);
    }
}
