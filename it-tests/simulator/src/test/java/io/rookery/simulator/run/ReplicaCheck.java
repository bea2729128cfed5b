package io.rookery.simulator.run;

import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.Replica;
import java.util.List;

/** Compares one replica with its partition's history after each task, so that a fault shows in the step that causes it. */
final class ReplicaCheck {
    private final int broker;
    private final Replica replica;
    private final Log log;
    private final History history;
    private final List<RottingBytes.Rot> rots;
    private LeaderAndEpoch term = LeaderAndEpoch.UNKNOWN;
    private long checkedOffset;

    ReplicaCheck(int broker, Replica replica, History history, List<RottingBytes.Rot> rots) {
        this.rots = rots;
        this.broker = broker;
        this.replica = replica;
        this.log = replica.log();
        this.history = history;
    }

    /** Checks what has changed since the last call. */
    void run(long nowMillis) {
        if (replica.isLeader()) {
            history.ledUntilMillis().put(broker, nowMillis);
        }
        if (term != replica.term()) {
            term = replica.term();
            if (replica.isLeader()) {
                history.noteLeader(broker, replica);
            }
        }
        if (checkedOffset < log.highWatermark()) {
            compareFrom(Math.max(checkedOffset, log.localStartOffset()));
        }
        checkedOffset = log.highWatermark();
    }

    private void compareFrom(long start) {
        long offset = start;
        for (List<RecordBatch> found = read(offset); !found.isEmpty(); found = read(offset)) {
            for (RecordBatch batch : found) {
                history.noteCommitted(broker, replica, offset, batch);
                offset = batch.lastOffset() + 1;
            }
        }
    }

    private List<RecordBatch> read(long offset) {
        try {
            return offset < log.highWatermark()
                    ? Batches.take(log.read(offset, log.highWatermark(), Integer.MAX_VALUE, true)
                            .records())
                    : List.of();
        } catch (ApiException refusal) {
            boolean rotten = refusal.code() == ErrorCode.CORRUPT_MESSAGE
                    && rots.stream().anyMatch(rot -> rot.partition().equals(replica.id()));
            // A log that is closed or offline serves nobody.
            if (rotten
                    || refusal.code() == ErrorCode.KAFKA_STORAGE_ERROR
                    || refusal.code() == ErrorCode.NOT_LEADER_OR_FOLLOWER) {
                history.noteUnreadable(replica);
                return List.of();
            }
            throw refusal;
        }
    }
}
