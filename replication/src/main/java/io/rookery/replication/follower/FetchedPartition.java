package io.rookery.replication.follower;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.WorkCount;
import io.rookery.replication.replica.WriteProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's answer for one partition, and what it does to the follower's log.
 *
 * @param suspended whether the follower takes only the offsets from it, and no records
 */
record FetchedPartition(PartitionFetchState partition, FetchResponse.Partition answer, boolean suspended) {
    private static final Logger LOG = LoggerFactory.getLogger(FetchedPartition.class);

    /** Whether {@link #apply} may run on an event loop. */
    boolean isQuick() {
        try {
            return !diverges() && !catchesUpOnCompacted() && (!batches().isReadable() || log().isReadyFor(batches()));
        } catch (ApiException refusal) {
            return true;
        }
    }

    /** Slow if it is a cut. Those of one response then share a write of the checkpoints. */
    void announce() {
        if (diverges() && answer.errorCode() == ErrorCode.NONE) {
            partition.changeLog(log -> FollowerTruncation.announce(log, agreedOffset(log)));
        }
    }

    /** Returns the leader's error or the log's. Nothing is changed if the term has ended meanwhile. */
    ErrorCode apply() {
        if (answer.errorCode() != ErrorCode.NONE) {
            return answer.errorCode();
        }
        try {
            if (batches().isReadable()) {
                changeWithBatches();
            } else {
                partition.changeLog(change());
            }
            return ErrorCode.NONE;
        } catch (ApiException refusal) {
            return refusal.code();
        }
    }

    private void changeWithBatches() {
        boolean ready = log().isReadyFor(batches());
        WriteProgress progress = partition.replica().progress();
        WorkCount work = ready ? progress.appends() : progress.rolls();
        work.begin();
        try {
            if (!ready) {
                log().prepareFor(batches());
            }
            partition.changeLog(change());
        } finally {
            work.end();
        }
    }

    private Consumer<Log> change() {
        if (diverges()) {
            return this::truncate;
        }
        if (suspended) {
            return this::takeOffsets;
        }
        if (!catchesUpOnCompacted()) {
            partition.absence().end(log());
            return this::append;
        }
        return log -> {
            if (partition.absence().mayHaveCostTombstones(partition.replica(), this::skipsOffsets)) {
                rebuild(log);
            } else {
                append(log);
            }
        };
    }

    // No member of the ISR is below the high watermark, so this copy is one that nobody relies on.
    private boolean catchesUpOnCompacted() {
        return partition.replica().policy().log().compaction().enabled() && log().endOffset() < answer.highWatermark();
    }

    private boolean skipsOffsets() {
        long next = log().endOffset();
        for (RecordBatch batch : headers()) {
            if (batch.baseOffset() > next || batch.count() <= batch.lastOffsetDelta()) {
                return true;
            }
            next = batch.lastOffset() + 1;
        }
        return false;
    }

    private void rebuild(Log log) {
        LOG.info(
                "Copying {} afresh: it was away for longer than delete.retention.ms, and may hold deleted keys",
                log.partition());
        log.restartAt(answer.logStartOffset());
    }

    private void append(Log log) {
        if (batches().isReadable()) {
            requireOwnTerm();
            log.appendAsFollower(batches());
        }
        takeOffsets(log);
    }

    private void takeOffsets(Log log) {
        log.setHighWatermark(answer.highWatermark());
        log.raiseStartOffset(answer.logStartOffset());
        for (FetchResponse.Hold hold : answer.releasedHolds()) {
            log.release(hold.holder(), hold.offset());
        }
    }

    // A deposed leader's file can be cut and refilled while a slice of it waits to be sent.
    private void requireOwnTerm() {
        for (RecordBatch batch : headers()) {
            if (batch.leaderEpoch() > partition.term().epoch()) {
                throw new ApiException(ErrorCode.FENCED_LEADER_EPOCH, "The batch is from a later term than the fetch.");
            }
        }
    }

    /** Unchecked: the log checks the batches when they are appended. */
    private List<RecordBatch> headers() {
        ByteBuf batches = batches();
        List<RecordBatch> headers = new ArrayList<>();
        long at = batches.readerIndex();
        while (at < batches.writerIndex() && new RecordBatch(batches, (int) at).hasHeader()) {
            var batch = new RecordBatch(batches, (int) at);
            headers.add(batch);
            at += Math.max(RecordBatch.MIN_BYTES, batch.sizeInBytes());
        }
        return headers;
    }

    // The logs agree at most up to the earlier end of the leader's epoch. If this log lacks it, the next fetch goes on.
    private long agreedOffset(Log log) {
        EpochEnd own = log.endOfEpoch(answer.divergingEpoch().epoch());
        return Math.min(answer.divergingEpoch().endOffset(), own.endOffset() < 0 ? log.endOffset() : own.endOffset());
    }

    private void truncate(Log log) {
        long agreed = agreedOffset(log);
        if (agreed < log.endOffset()) {
            LOG.info(
                    "Truncating {} from offset {} back to {}, where it diverges from its leader",
                    log.partition(),
                    log.endOffset(),
                    agreed);
        }
        FollowerTruncation.apply(partition.replica(), agreed);
    }

    /** The bytes of its records. It can be asked after they are released. */
    int bytes() {
        return answer.records() == null ? 0 : answer.records().sizeInBytes();
    }

    private boolean diverges() {
        return answer.divergingEpoch().endOffset() >= 0;
    }

    private ByteBuf batches() {
        return !suspended && answer.records() instanceof Records.InBuffer records
                ? records.buffer()
                : Unpooled.EMPTY_BUFFER;
    }

    private Log log() {
        return partition.replica().log();
    }
}
